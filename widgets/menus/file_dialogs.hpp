#pragma once

#include <QString>
#include <functional>

class QWidget;

namespace opscope {

using FileChosen = std::function<void(const QString& path)>;

/// These return at once, and call back only where a file is chosen. `filter` is such as "NumPy (*.npy)".
void askWhatToOpen(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen);
/// The suffix of `suggestedName` is added to a name that has none.
void askWhereToSave(QWidget& owner, const QString& title, const QString& filter, const QString& suggestedName,
                    const FileChosen& chosen);

}  // namespace opscope
