#pragma once

#include "core/targets/check_subject.hpp"
#include "core/workbench/shipping/outlets.hpp"

// Where a model can be shipped, and what that takes.
namespace opscope {

struct RealRuntime;

/// A model or a pipeline, with what the user has said about a model's inputs.
struct Cargo {
  std::shared_ptr<const CheckSubject> subject;
  RunRequest request;
};

/// What was seen on the real runtime. A pipeline's time is that of its models, once each.
struct Measurement {
  std::optional<double> medianMs;
  std::optional<double> largestError;
  bool isSoftware = false;  ///< a program stood in for the GPU, so the time says nothing about a real one
  std::string text;         ///< whole sentences on what happened
};

/// How things stand on one runtime, after any conversion and repair.
struct ShipRow {
  Outlet outlet;
  Verdict verdict = Verdict::Runs;
  Evidence evidence = Evidence::Registry;
  std::vector<Finding> findings;       ///< what is still in the way, the worst first
  std::vector<std::string> nodeNames;  ///< of the findings' nodes
  bool isConverted = false;
  bool isRepaired = false;
  int64_t bytes = 0;  ///< 0 where nothing can be exported
  std::optional<Measurement> measurement;
};

struct Shipment {
  ShipRow row;
  std::vector<WrittenFile> files;  ///< the models, and the scripts that run them
};

/// Converts and repairs one cargo for any number of runtimes. Each call takes seconds, and throws Cancelled when asked
/// to stop. One thread at a time.
class Shipper {
 public:
  explicit Shipper(Cargo cargo) : cargo_(std::move(cargo)) {}

  /// With `measureOn`, the result is also run and timed there.
  Shipment prepare(const Outlet& outlet, const RealRuntime* measureOn = nullptr, const std::stop_token& stop = {});

 private:
  struct Proven {
    std::optional<Finding> doubt;
    double largestDifference = 0;
  };

  Shipment prepareModel(const std::shared_ptr<const Graph>& model, const Outlet& outlet, const RealRuntime* measureOn,
                        const std::stop_token& stop);
  const Proven& proven(const struct Repair& repair, const Graph& written, const std::stop_token& stop);

  Cargo cargo_;
  std::map<size_t, Proven> proofs_;  // by a hash of the files, since runtimes of one format mostly get the same
};

/// Best first. A software renderer's time never counts.
void rank(std::vector<ShipRow>& rows);

}  // namespace opscope
