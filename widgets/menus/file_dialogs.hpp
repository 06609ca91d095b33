#pragma once

#include <QString>
#include <functional>
#include <string>
#include <vector>

class QMessageBox;
class QWidget;

namespace opscope {

using FileChosen = std::function<void(const QString& path)>;

/// These return at once, and call back only where a file is chosen. `filter` is such as "NumPy (*.npy)".
void askWhatToOpen(QWidget& owner, const QString& title, const QString& filter, const FileChosen& chosen);
/// The suffix of `suggestedName` is added to a name that has none.
void askWhereToSave(QWidget& owner, const QString& title, const QString& filter, const QString& suggestedName,
                    const FileChosen& chosen);
/// For a folder. It starts beside the last export.
void askWhereToExport(QWidget& owner, const FileChosen& chosen);
/// For one file of that type, likewise. Whether to replace a file is asked later, as for a folder.
void askWhereToExport(QWidget& owner, const QString& typeName, const QString& suggestedName, const FileChosen& chosen);

/// Without buttons. It deletes itself when it closes.
QMessageBox* makeQuestion(QWidget& window, const QString& title, const QString& text);
void askToReplace(QWidget& window, const std::vector<std::string>& paths, const std::function<void()>& agreed);
/// "model.json, weights.bin"
QString fileNamesOf(const std::vector<std::string>& paths);

}  // namespace opscope
