#pragma once

#include <string>
#include <vector>

#include "widgets/menus/file_dialogs.hpp"

namespace opscope {

/// For a folder or an archive that holds several models. It returns at once. `verb` names the button.
void askWhichModel(QWidget& owner, const std::vector<std::string>& paths, const QString& verb,
                   const FileChosen& chosen);

}  // namespace opscope
