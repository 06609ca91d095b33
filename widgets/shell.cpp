#include "widgets/shell.hpp"

#include "widgets/state/workspace.hpp"
#include "widgets/views/panel.hpp"
#include "widgets/views/views.hpp"

namespace opscope {

Shell::Show Shell::addPanel(const QString& title, QWidget* content, Offered offered) const {
  Panel& panel = views.add(title, content);
  if (offered != Offered::Always) panel.setOffered(offered == Offered::WithPipeline);
  if (offered == Offered::WithModel || offered == Offered::WithPipeline) {
    const auto follow = [&views = views, &workspace = workspace, &panel, offered] {
      views.setOffered(panel, workspace.showsFile() == (offered == Offered::WithModel));
    };
    QObject::connect(&workspace, &Workspace::documentChanged, &panel, follow);
  }
  return [&views = views, &panel] { views.show(panel); };
}

}  // namespace opscope
