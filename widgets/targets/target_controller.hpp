#pragma once

#include <QStringList>
#include <map>

#include "core/workbench/checking/checking.hpp"
#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

class LiveController;
struct Tryout;

/// Holds the workspace's document against the chosen targets, and gives each of them a column of badges.
class TargetController : public QObject {
  Q_OBJECT

 public:
  struct Check {
    NamedTarget target;
    std::shared_ptr<const TargetReport> report;  ///< null until the document has been analysed
    std::optional<Outlook> outlook;              ///< comes later still
    std::shared_ptr<const Tryout> tryout;        ///< where it has been tried; `report` then holds what was seen
    /// Where it fails as it is, and `fix` would convert it. It comes later, and the badges then show it.
    std::shared_ptr<const TargetReport> afterConversion;
  };

  TargetController(Workspace& workspace, LiveController& live);

  /// Takes names such as "tfjs-wasm@3.3.0". Throws for one that is unknown, and then changes nothing.
  void choose(const QStringList& names);
  /// Checks against this target too, in the place of `old` where that is chosen, or else of its own other release.
  void use(const std::string& name, const std::string& old = {});
  /// A name without a release is at the chosen one, and an empty name is the first target, if there is any.
  std::optional<NamedTarget> targetFor(const std::string& name) const;
  /// Lets the format of each model decide.
  void chooseByFormat();
  bool choosesByFormat() const { return !chosen_; }
  /// Keeps the present choice for the next start.
  void rememberChoice() const;

  const std::vector<Check>& checks() const { return checks_; }
  /// Null while there is no document, or it is being analysed.
  const std::shared_ptr<const CheckSubject>& subject() const { return subject_; }
  /// Why there is no subject, for people.
  const QString& status() const { return status_; }

  /// What was seen on a target outranks its prediction, until the subject changes or it is forgotten.
  void setTryout(const std::string& target, const std::shared_ptr<const Tryout>& tryout);
  void forgetTryouts();

  /// Plays the demo through a pipeline, in the place of an opened model.
  void showPipeline(const std::string& name);

 signals:
  void subjectChanged();
  /// The targets or their reports.
  void checksChanged();
  void outlooksChanged();
  /// A model that has just been opened fails on a target.
  void faultsFound();
  void targetUsed(const std::string& name);

  void findingsWanted();
  /// Of the opened model: its format, inputs and outputs.
  void summaryWanted();
  /// With an empty name, the model's own ops.
  void kernelWanted(const QString& kernel);
  /// With an empty text, the user is to paste one.
  void explanationWanted(const QString& text);

 private:
  void followDocument();
  void analyse(const std::function<CheckSubject()>& make);
  void setSubject(const std::shared_ptr<const CheckSubject>& subject);
  void pointToPipelines();
  void addCallsOf(const std::string& pipeline);
  void check();
  void findOutlooks();
  void checkConversions(std::vector<NamedTarget> targets);

  Workspace& workspace_;
  LiveController& live_;
  std::optional<std::vector<NamedTarget>> chosen_;
  std::shared_ptr<const Document> document_;
  std::shared_ptr<const CheckSubject> subject_;
  QString status_ = "Open a model to see whether it will run in a browser, in Node or on a phone.";
  std::vector<Check> checks_;
  std::map<std::string, std::shared_ptr<const Tryout>> tryouts_;            // by target, with its release
  std::map<std::string, std::shared_ptr<const TargetReport>> conversions_;  // likewise
  BackgroundJob analysis_;
  BackgroundJob converting_;
  BackgroundJob outlooks_;
};

/// "tfjs-wasm@3.3.0", but without the release where it is the newest, so that a kept name follows newer facts.
QString lastingName(const NamedTarget& target);

}  // namespace opscope
