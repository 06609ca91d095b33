#include "widgets/shipping/ship_controller.hpp"

#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "core/workbench/running/model_run.hpp"
#include "core/workbench/shipping/ship_text.hpp"
#include "core/workbench/trying/real_runtime.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_controller.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "ship";

const std::string& nameOfRow(const ShipRow& row) { return row.outlet.target.name; }

/// The target's releases are those that the user has chosen.
std::vector<Outlet> outletsFor(const TargetController& targets) {
  std::vector<NamedTarget> chosen;
  for (const TargetController::Check& check : targets.checks()) chosen.push_back(check.target);
  return allOutlets(chosen);
}

}  // namespace

ShipController::ShipController(const ShipParts& ship, QObject* parent) : QObject(parent), ship_(ship) {
  connect(&ship.targets, &TargetController::subjectChanged, this, &ShipController::forget);
  connect(&ship.targets, &TargetController::checksChanged, this, &ShipController::prepareNext);
}

void ShipController::setWatched(bool isWatched) {
  isWatched_ = isWatched;
  prepareNext();
}

/// With the shapes that the model was last run with.
Cargo ShipController::cargo() const { return {ship_.targets.subject(), shapesOf(*ship_.workspace.document())}; }

void ShipController::forget() {
  preparing_.cancel();
  preparingFor_.clear();
  shipper_.reset();
  rows_.clear();
  cancelMeasuring();
  prepareNext();
}

void ShipController::prepareNext() {
  if (!isWatched_ || !preparingFor_.empty()) return;
  status_ = ship_.targets.status();
  if (!ship_.targets.subject() || !ship_.workspace.document()) return emit changed();
  std::vector<Outlet> missing = outletsFor(ship_.targets);
  const auto nameOfOutlet = [](const Outlet& outlet) { return outlet.target.name; };
  std::erase_if(rows_,
                [&](const ShipRow& row) { return std::ranges::count(missing, nameOfRow(row), nameOfOutlet) == 0; });
  std::erase_if(missing, [&](const Outlet& one) { return std::ranges::count(rows_, one.target.name, nameOfRow) > 0; });
  status_.clear();
  if (missing.empty()) return emit changed();

  if (!shipper_) shipper_ = std::make_shared<Shipper>(cargo());
  preparingFor_ = missing.front().target.name;
  status_ = QString("Preparing it for %1, with %2 to go…").arg(displayText(preparingFor_)).arg(missing.size());
  preparing_.start(
      [this, shipper = shipper_, outlet = missing.front()](const std::stop_token& stop) {
        return [this, row = shipper->prepare(outlet, nullptr, stop).row] {
          preparingFor_.clear();
          take(row);
        };
      },
      [this](const QString& message) {
        status_ = asSentence(message);
        emit changed();
      });
  emit changed();
}

void ShipController::take(ShipRow row) {
  std::erase_if(rows_, [&](const ShipRow& old) { return nameOfRow(old) == nameOfRow(row); });
  rows_.push_back(std::move(row));
  rank(rows_);
  emit changed();
  prepareNext();
}

void ShipController::measure(const Outlet& outlet) {
  ship_.workspace.withdraw(kTopic);
  measuring_ = outlet.target.name;
  const auto tellWhyNot = [this](const QString& message) {
    cancelMeasuring();
    ship_.workspace.post({kTopic, message, true});
  };
  measurement_.start(
      [this, tellWhyNot, outlet, cargo = cargo()](const std::stop_token& stop) {
        const RealRuntime runtime = madeReady(outlet.target.name, {}, stop);
        return [this, tellWhyNot, row = Shipper(cargo).prepare(outlet, &runtime, stop).row] {
          measuring_.clear();
          take(row);
          if (row.measurement && !row.measurement->medianMs) tellWhyNot(QString::fromStdString(row.measurement->text));
        };
      },
      tellWhyNot);
  emit changed();
}

void ShipController::cancelMeasuring() {
  measurement_.cancel();
  measuring_.clear();
  emit changed();
}

void ShipController::exportTo(const Outlet& outlet, const QString& folder, bool mayReplace) {
  if (!ship_.targets.subject()) return;
  Destination destination{folder.toStdString(), {}, mayReplace};
  if (ship_.workspace.showsFile()) destination.inputs = {ship_.workspace.document()->path};
  exporting_.start(
      [this, outlet, folder, destination, cargo = cargo()](const std::stop_token& stop) -> std::function<void()> {
        const Shipment shipment = Shipper(cargo).prepare(outlet, nullptr, stop);
        if (shipment.files.empty()) throw Error(joined(detailsOf(shipment.row), " "));
        if (const auto old = filesInTheWay(shipment.files, destination); !destination.mayReplace && !old.empty())
          return [this, outlet, folder, old] {
            askToReplace(ship_.window, old, [this, outlet, folder] { exportTo(outlet, folder, true); });
          };
        exportFiles(shipment.files, destination);
        const QString text = QString("Exported it for %1 to %2. The script called run there loads and runs it.")
                                 .arg(displayText(outlet.target.name), folder);
        return [this, text] { ship_.workspace.post({.topic = kTopic, .text = text, .isNews = true}); };
      },
      [this](const QString& message) {
        ship_.workspace.post({kTopic, "Nothing was exported: " + message, true});
      });
}

}  // namespace opscope
