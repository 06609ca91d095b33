#pragma once

class QAction;

namespace opscope {

class ProfileController;
struct Shell;

/// Adds File > Export Report, which writes the document, the chosen targets' findings and the profile on show.
QAction* addReportExport(const Shell& shell, ProfileController& profiles);

}  // namespace opscope
