#pragma once

#include <QStringList>
#include <vector>

namespace opscope {

/// A TF.js model: x, with these sizes, and then a node for each op in a row.
inline QString chainModel(const std::vector<int>& sizes, const QStringList& ops) {
  QStringList dims;
  for (const int size : sizes) dims << QString(R"({"size":"%1"})").arg(size);
  QString nodes = QString(R"({"name":"x","op":"Placeholder","attr":{"dtype":{"type":"DT_FLOAT"},)"
                          R"("shape":{"shape":{"dim":[%1]}}}})")
                      .arg(dims.join(','));
  QString last = "x";
  for (qsizetype i = 0; i < ops.size(); ++i) {
    const QString name = ops[i].toLower() + (ops.indexOf(ops[i]) < i ? QString::number(i) : QString());
    nodes += QString(R"(,{"name":"%1","op":"%2","input":["%3"]})").arg(name, ops[i], last);
    last = name;
  }
  return QString(R"({"format":"graph-model","modelTopology":{"node":[%1]},"weightsManifest":[]})").arg(nodes);
}

}  // namespace opscope
