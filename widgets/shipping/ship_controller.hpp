#pragma once

#include "core/workbench/shipping/shipping.hpp"
#include "widgets/state/background_job.hpp"
#include "widgets/targets/ship_parts.hpp"

namespace opscope {

/// Works out how the document stands on each runtime, off the GUI thread and only while someone is looking.
class ShipController : public QObject {
  Q_OBJECT

 public:
  ShipController(const ShipParts& ship, QObject* parent);

  void setWatched(bool isWatched);

  /// Those that are ready, best first.
  const std::vector<ShipRow>& rows() const { return rows_; }
  /// What is still being done, or why it cannot be. Empty where the table is whole.
  const QString& status() const { return status_; }

  /// Installs the runtime if need be. One runs at a time.
  void measure(const Outlet& outlet);
  void cancelMeasuring();
  /// The name of the target that is being measured, or empty.
  const std::string& measuring() const { return measuring_; }
  void exportTo(const Outlet& outlet, const QString& folder, bool mayReplace = false);

 signals:
  void changed();

 private:
  Cargo cargo() const;
  void forget();
  void prepareNext();
  void take(ShipRow row);

  ShipParts ship_;
  bool isWatched_ = false;
  std::shared_ptr<Shipper> shipper_;  // only the job in `preparing_` uses it
  std::string preparingFor_;
  std::vector<ShipRow> rows_;
  QString status_;
  std::string measuring_;
  BackgroundJob preparing_;
  BackgroundJob measurement_;
  BackgroundJob exporting_;
};

}  // namespace opscope
