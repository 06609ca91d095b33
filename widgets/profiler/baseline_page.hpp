#pragma once

class QWidget;

namespace opscope {

class ProfileController;
class Workspace;

/// The buttons that choose a baseline, and let it go.
QWidget* makeBaselineControls(ProfileController& profiles);
/// The times of the profile on show beside those of the baseline.
QWidget* makeBaselinePage(Workspace& workspace, ProfileController& profiles);

}  // namespace opscope
