#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <QFontDatabase>
#include <QPlainTextEdit>

#include "widgets/panels/panels.hpp"

namespace opscope {
namespace {

/// Passes lines from any thread to a text box.
class LogSink : public spdlog::sinks::base_sink<std::mutex> {
 public:
  /// It joins the logger once and stays, since a logger's sinks cannot change while other threads log.
  static LogSink& instance() {
    static const std::shared_ptr<LogSink> kSink = [] {
      auto sink = std::make_shared<LogSink>();
      sink->set_pattern("%T  %-7l %v");
      spdlog::default_logger()->sinks().push_back(sink);
      return sink;
    }();
    return *kSink;
  }

  void sendTo(QPlainTextEdit* box) {
    const std::scoped_lock lock(mutex_);
    box_ = box;
  }

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (!box_) return;
    spdlog::memory_buf_t buffer;
    formatter_->format(message, buffer);
    const QString line = QString::fromUtf8(buffer.data(), buffer.size()).trimmed();
    QMetaObject::invokeMethod(
        box_, [box = box_, line] { box->appendPlainText(line); }, Qt::QueuedConnection);
  }
  void flush_() override {}

 private:
  QPlainTextEdit* box_ = nullptr;
};

class LogPanel : public QPlainTextEdit {
 public:
  LogPanel() {
    setAccessibleName("Log");
    setReadOnly(true);
    setMaximumBlockCount(5000);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    LogSink::instance().sendTo(this);
  }
  ~LogPanel() override { LogSink::instance().sendTo(nullptr); }
};

}  // namespace

QWidget* makeLogPanel() { return new LogPanel; }

}  // namespace opscope
