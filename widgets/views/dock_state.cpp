#include "widgets/views/dock_state.hpp"

#include <QDataStream>
#include <QSet>
#include <QString>

namespace opscope {
namespace {

constexpr qint32 kVersionMarker = 0xff;
constexpr quint8 kDocksMarker = 0xfd;
constexpr quint8 kToolBarsMarker = 0xfc;
constexpr quint8 kSplitMarker = 0xfc;
constexpr quint8 kPanelMarker = 0xfb;
constexpr quint8 kTabsMarker = 0xfa;

constexpr int kSides = 4;
constexpr int kTopSide = 2;
constexpr int kMostItems = 200;
constexpr int kDeepestSplit = 32;
constexpr int kFarthest = 1 << 17;     // in pixels, beyond any desktop
constexpr int kLargestSize = 1 << 30;  // stands for a size without limit

class DockStateReader {
 public:
  explicit DockStateReader(const QByteArray& state) : stream_(state) {}

  bool readAll() {
    return next<qint32>() == kVersionMarker && next<qint32>() == 0 && readDocks() && readToolBars() &&
           stream_.status() == QDataStream::Ok && stream_.atEnd();
  }

 private:
  /// Zero past the end.
  template <typename T>
  T next() {
    T value{};
    stream_ >> value;
    return value;
  }

  static bool isBetween(int value, int least, int most) { return value >= least && value <= most; }

  bool readPixels(int count, int most = kFarthest) {
    for (int i = 0; i < count; ++i) {
      if (!isBetween(next<qint32>(), -kFarthest, most)) return false;
    }
    return true;
  }

  /// A count, and then that many items.
  template <typename ReadItem>
  bool readList(ReadItem readItem) {
    const auto count = next<qint32>();
    if (!isBetween(count, 0, kMostItems)) return false;
    for (int i = 0; i < count; ++i) {
      if (!readItem()) return false;
    }
    return true;
  }

  /// A place that a panel has left has no name.
  bool readNewName() {
    const auto name = next<QString>();
    if (!name.isEmpty() && names_.contains(name)) return false;
    names_.insert(name);
    return true;
  }

  bool readDocks() {
    QSet<int> sides;
    const auto readSide = [&] {
      const auto side = next<qint32>();
      if (!isBetween(side, 0, kSides - 1) || sides.contains(side)) return false;
      sides.insert(side);
      return readPixels(2) && readGroup(0);
    };
    if (next<quint8>() != kDocksMarker || !readList(readSide) || !readPixels(2)) return false;
    // Each corner belongs to one of the two sides that meet there.
    for (const auto vertical : {Qt::TopDockWidgetArea, Qt::BottomDockWidgetArea}) {
      for (const auto horizontal : {Qt::LeftDockWidgetArea, Qt::RightDockWidgetArea}) {
        if (const auto owner = next<qint32>(); owner != vertical && owner != horizontal) return false;
      }
    }
    return true;
  }

  /// Panels in tabs, or panels and further groups side by side.
  bool readGroup(int depth) {
    const auto marker = next<quint8>();
    const bool isTabbed = marker == kTabsMarker;
    if (depth > kDeepestSplit || (!isTabbed && marker != kSplitMarker)) return false;
    if (isTabbed && !isBetween(next<qint32>(), -1, kMostItems)) return false;  // the tab in front
    if (!isBetween(next<quint8>(), Qt::Horizontal, Qt::Vertical)) return false;
    return readList([&] {
      const auto item = next<quint8>();
      if (item == kPanelMarker) return readPanel();
      return item == kSplitMarker && !isTabbed && readPlace() && readGroup(depth + 1);
    });
  }

  /// A position and a size, and then the least and the largest size.
  bool readPlace() { return readPixels(3) && readPixels(1, kLargestSize); }

  bool readPanel() {
    constexpr quint8 kVisible = 1;
    constexpr quint8 kFloating = 2;
    if (!readNewName()) return false;
    const auto flags = next<quint8>();
    return flags <= (kVisible | kFloating) && ((flags & kFloating) != 0 ? readPixels(4) : readPlace());
  }

  /// Only the layouts of release 0.1 have tool bars, which are all at the top and on show.
  bool readToolBars() {
    const auto readBar = [this] {
      return readNewName() && next<quint8>() == 1 && readPixels(2) && next<qint64>() == 0;
    };
    const auto readRow = [&] { return next<qint32>() == kTopSide && readList(readBar); };
    return next<quint8>() == kToolBarsMarker && readList(readRow);
  }

  QDataStream stream_;
  QSet<QString> names_;
};

}  // namespace

bool isSoundDockState(const QByteArray& state) { return DockStateReader(state).readAll(); }

}  // namespace opscope
