// Restarts with stored layouts, on a screen of 1920×1080. OPSCOPE_LAYOUT_SEED varies the random ones.
#include <QScreen>
#include <QTabBar>
#include <QTemporaryFile>
#include <random>

#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/views/dock_state.hpp"

using namespace opscope;

namespace {

/// Reaches the panels of a window while it is still being made.
struct PanelWidener : QObject {
  bool eventFilter(QObject* watched, QEvent* event) override {
    auto* panel = qobject_cast<Panel*>(watched);
    if (panel && panel->widget() && event->type() == QEvent::ChildAdded) panel->widget()->setMinimumWidth(700);
    return false;
  }
};

}  // namespace

class WindowLayoutTest : public WindowFixture {
  Q_OBJECT

 public:
  static void initMain() {
    static QTemporaryFile screens;
    screens.open();
    screens.write(R"({"screens": [{"name": "only", "x": 0, "y": 0, "width": 1920, "height": 1080,
                                   "logicalDpi": 96, "logicalBaseDpi": 96, "dpr": 1}]})");
    screens.flush();
    qputenv("QT_QPA_PLATFORM", "offscreen:configfile=" + screens.fileName().toUtf8());
  }

 private:
  /// Of the view on show, less those that come and go with a document.
  QList<Panel*> docks() const {
    QList<Panel*> panels = window().views().panels();
    panels.removeIf([](const Panel* panel) { return panel->comesAndGoes(); });
    return panels;
  }
  void chooseAnyView() { window().views().choose(kViews.at(below(kViews.size()))); }
  QString tabs() const {
    QCoreApplication::processEvents();
    QStringList titles;
    for (const QTabBar* bar : window().findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
      for (int tab = 0; tab < bar->count() && !bar->visibleRegion().isEmpty(); ++tab) titles << bar->tabText(tab);
    }
    return titles.join(' ');
  }
  QDockWidget& live() const { return *find<QDockWidget>("LiveDock"); }
  int below(qsizetype limit) { return static_cast<int>(random_() % limit); }

  void restart() {
    startWindow();
    QVERIFY(QTest::qWaitForWindowExposed(&window(), kPatienceMs));
    QCoreApplication::processEvents();
    const QRect screen = window().screen()->geometry();
    QVERIFY(window().width() <= screen.width() && window().height() <= screen.height());
    QVERIFY(screen.contains(window().geometry().center()));
    for (const QDockWidget* dock : docks()) {
      if (dock->isFloating() && dock->isVisible()) QVERIFY(screen.contains(dock->geometry().adjusted(4, 4, -4, -4)));
    }
  }
  /// These files are as release 0.1 wrote them.
  void store(const QString& file) {
    closeWindow();
    QSettings().clear();
    const QSettings stored(QFINDTESTDATA("../../data/settings/" + file), QSettings::IniFormat);
    for (const QString& key : stored.allKeys()) QSettings().setValue(key, stored.value(key));
  }

  /// Of all views.
  QStringList places() const {
    QStringList all;
    const View shown = window().views().current();
    for (const View view : kViews) {
      window().views().choose(view);
      for (Panel* dock : docks()) {
        const QString side = QString::number(window().dockWidgetArea(dock));
        all << dock->objectName() + ' ' + (dock->isHidden() ? "hidden" : dock->isFloating() ? "floating" : side);
      }
    }
    window().views().choose(shown);
    return all;
  }

  /// As on a desktop of up to twice the size.
  void moveAPanel() {
    QDockWidget* dock = docks().at(below(docks().size()));
    QDockWidget* other = docks().at(below(docks().size()));
    switch (below(5)) {
      case 0: return dock->setVisible(dock->isHidden());
      case 1: return window().resizeDocks({dock}, {below(1500)}, below(2) == 0 ? Qt::Horizontal : Qt::Vertical);
      case 2:
        dock->setFloating(false);
        return window().addDockWidget(static_cast<Qt::DockWidgetArea>(1 << below(4)), dock);
      case 3:
        if (dock != other && !dock->isFloating() && !other->isFloating()) window().tabifyDockWidget(other, dock);
        return;
      default:
        dock->setFloating(true);
        dock->setGeometry(below(3840) - 500, below(2160) - 500, 200 + below(2500), 200 + below(1500));
    }
  }

  QByteArray garbled(QByteArray bytes) {
    if (below(4) == 0) return bytes.left(1 + below(bytes.size() - 1));
    for (int count = 1 + below(2); count > 0; --count) bytes[below(bytes.size())] = static_cast<char>(below(256));
    return bytes;
  }

  std::mt19937 random_{static_cast<uint32_t>(qEnvironmentVariableIntValue("OPSCOPE_LAYOUT_SEED"))};

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void eachViewHasItsOwnFewTabs() {
    QTRY_COMPARE(tabs(), "Live Crops");
    const std::map<QString, QString> withModel{{"LiveView", "Live Model Outputs"},
                                               {"GraphView", "Inspector Tensor Model Outputs"},
                                               {"ProfileView", "Profile Compare"},
                                               {"ShipView", "Findings Ops Explain"}};
    openChain({2}, {"Neg"});
    for (int round = 0; round < 2; ++round) {
      for (const auto& [button, titles] : withModel) {
        click(qPrintable(button));
        QTRY_COMPARE(tabs(), titles);
        QCOMPARE(window().size(), QSize(1366, 768));
      }
    }
  }

  void eachViewRemembersItsSizeAndItsTabInFront() {
    const auto inspector = [this] { return find<Panel>("InspectorDock"); };
    showPanel("Inspector");
    window().resizeDocks({inspector()}, {700}, Qt::Horizontal);
    QTRY_COMPARE(inspector()->width(), 700);
    showPanel("Explain");
    QVERIFY(window().close());
    restart();
    QCOMPARE(window().views().current(), View::Ship);
    QVERIFY(!find<Panel>("ExplainDock")->visibleRegion().isEmpty());
    click("GraphView");
    QTRY_COMPARE(inspector()->width(), 700);
  }

  void thePictureGrowsWithTheWindow() {
    window().resize(1900, 1000);
    QTRY_VERIFY(live().width() > 1100);
    window().resize(1000, 640);
    QTRY_VERIFY(live().width() < 620 && window().size() == QSize(1000, 640));
    QVERIFY(find<SearchBox>()->width() > 150);
  }

  void theFirstWindowFitsItsScreenWithAFrame() {
    restart();
    QVERIFY(window().height() + 30 <= window().screen()->availableSize().height());
    openChain({1, -1, -1, 3}, {"Neg"});
    for (const View view : kViews) {
      window().views().choose(view);
      QCoreApplication::processEvents();
      QCOMPARE(window().minimumSizeHint().expandedTo({1000, 640}), QSize(1000, 640));
    }
  }

  void theOneLayoutOfTheFirstReleaseGoesToTheViewThatItFits() {
    store("maximised.conf");
    const auto layout = remembered<QByteArray>("window/docks");
    for (int start = 0; start < 2; ++start) {
      restart();
      showPanel("Live");
      QTRY_VERIFY(window().isMaximized() && live().width() > window().width() / 2);
      click("ProfileView");
      QTRY_VERIFY(find<Panel>("ProfileDock")->height() < 400);
      QTRY_COMPARE(tabs(), "Profile Compare");
      QCOMPARE(notices(), QString());
      QVERIFY(window().close());
    }
    QCOMPARE(remembered<QByteArray>("window/docks"), layout);
  }

  void aMaximisedWindowComesBackWithItsFloatingPanel() {
    store("floating_panel.conf");
    for (int start = 0; start < 2; ++start) {
      restart();
      QVERIFY(window().isMaximized());
      QVERIFY(live().isFloating() && live().isVisible());
      QCOMPARE(live().size(), QSize(440, 318));
      QTRY_VERIFY(!live().windowFlags().testFlag(Qt::FramelessWindowHint) && live().windowType() == Qt::Tool);
      QCOMPARE(notices(), QString());
      QVERIFY(window().close());
    }
  }

  void aWindowFromAWiderScreenStaysMaximised() {
    store("floating_panel.conf");
    auto geometry = remembered<QByteArray>("window/geometry");
    const QByteArray width = QByteArray::fromHex("00000780");
    remember("window/geometry", geometry.replace(geometry.lastIndexOf(width), 4, QByteArray::fromHex("00000f00")));
    restart();
    QVERIFY(window().isMaximized() && live().isFloating());
  }

  void randomLayoutsComeBack() {
    int kept = 0;
    constexpr int kRestarts = 24;
    for (int round = 0; round < kRestarts && !QTest::currentTestFailed(); ++round) {
      chooseAnyView();
      if (round % 4 == 0) trigger("Reset Panels");
      window().showNormal();
      window().resize(600 + below(3000), 400 + below(1600));
      if (below(2) == 0) window().showMaximized();
      for (int moves = 1 + below(6); moves > 0; --moves) {
        moveAPanel();
        QCoreApplication::processEvents();
      }
      const QStringList before = places();
      const bool wasMaximised = window().isMaximized();
      QVERIFY(window().close());
      for (const View view : kViews) {
        const auto layout = remembered<QByteArray>("window/layouts/" + planOf(view).name);
        QVERIFY(isSoundDockState(layout));
      }
      restart();
      QCOMPARE(window().isMaximized(), wasMaximised);
      if (notices().contains("larger screen")) continue;
      QCOMPARE(places(), before);
      ++kept;
    }
    QVERIFY(kept > kRestarts / 2);
  }

  void garbledLayoutsStillStart() {
    for (int round = 0; round < 40 && !QTest::currentTestFailed(); ++round) {
      store("floating_panel.conf");
      const char* name = round % 3 == 0 ? "window/geometry" : "window/docks";
      remember(name, garbled(remembered<QByteArray>(name)));
      const bool isSound = isSoundDockState(remembered<QByteArray>("window/docks"));
      restart();
      QCOMPARE(notices().contains("damaged"), !isSound);
      trigger("Reset Panels");
      QVERIFY(live().isVisible() && !live().isFloating());
    }
  }

  void noPartOfALayoutIsTakenForAWholeOne() {
    const QByteArray state = window().saveState();
    QVERIFY(isSoundDockState(state));
    for (qsizetype size = 0; size < state.size(); ++size) QVERIFY(!isSoundDockState(state.left(size)));
  }

  void aLayoutThatNeedsALargerScreenGivesWay() {
    const QStringList usual = places();
    showPanel("Findings");
    for (Panel* dock : docks()) window().addDockWidget(Qt::BottomDockWidgetArea, dock, Qt::Horizontal);
    QVERIFY(window().close());
    // Panels need this much room where the text is large.
    PanelWidener widener;
    qApp->installEventFilter(&widener);
    restart();
    QVERIFY(notices().contains("larger screen"));
    QCOMPARE(places(), usual);
  }

  void aStartThatDiedIsNotRepeated() {
    store("floating_panel.conf");
    startWindow();
    const auto leftByADeath = remembered<int>("window/restoringProcess");
    QTRY_COMPARE(remembered<int>("window/restoringProcess"), 0);
    closeWindow();
    remember("window/restoringProcess", leftByADeath);
    restart();
    QVERIFY(notices().contains("last start ended") && !live().isFloating());
    restart();
    QVERIFY(notices().isEmpty() && !live().isFloating());
  }
};

QTEST_MAIN(WindowLayoutTest)
#include "tst_window_layout.moc"
