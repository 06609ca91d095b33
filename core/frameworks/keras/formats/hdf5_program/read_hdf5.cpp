// Takes an HDF5 file on descriptor 3, and answers there with its text attributes and its arrays. See ../hdf5.cpp.
#include <hdf5.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Json = nlohmann::json;

constexpr const char* kDamaged = "it is a truncated or damaged HDF5 file. Download or save it again";

template <typename Status>
Status checked(Status status) {
  if (status < 0) throw std::runtime_error(kDamaged);
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t opened) : id(checked(opened)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id); }

  const hid_t id;
};

/// What the parent asks for.
struct Request {
  uint64_t fileBytes = 0;
  uint64_t mostBytes = 0;
  uint64_t mostObjects = 0;
  uint64_t mostDepth = 0;
};

class Reader {
 public:
  explicit Reader(const Request& request) : left_(request) {}

  void readGroup(hid_t group, const std::string& path, uint64_t depth) {
    if (depth > left_.mostDepth)
      throw std::runtime_error("its groups nest too deep. If that is intended, raise --max-nesting");
    for (const std::string& name : namesIn(group, true)) readAttribute(group, path, name);
    const std::string prefix = path + '/';
    for (const std::string& name : namesIn(group, false)) {
      // What only training needs is twice the size of the weights.
      if (depth > 0 || (name != "optimizer" && name != "optimizer_weights"))
        readMember(group, name, prefix + name, depth);
    }
  }

  Json index{{"texts", Json::object()}, {"arrays", Json::array()}};
  std::vector<std::vector<char>> arrays;

 private:
  static std::vector<std::string> namesIn(hid_t group, bool ofAttributes) {
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const auto*, void* list) -> herr_t {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    checked(ofAttributes ? H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names)
                         : H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
    return names;
  }

  void spend(uint64_t count, uint64_t each) {
    if (each != 0 && count > left_.mostBytes / each)
      throw std::runtime_error(
          "its arrays unpack to more than the limit. If that is intended, raise --max-unpacked-mb");
    left_.mostBytes -= count * each;
  }

  void readMember(hid_t group, const std::string& name, const std::string& path, uint64_t depth) {
    if (left_.mostObjects-- == 0)
      throw std::runtime_error("it has too many groups and arrays. If that is intended, raise --max-nodes");
    H5L_info_t link{};
    checked(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD)
      throw std::runtime_error("'" + path +
                               "' is a link, which may lead outside the file. Save the model again as one file");
    const Handle object(H5Oopen(group, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object.id) == H5I_GROUP) readGroup(object.id, path, depth + 1);
    if (H5Iget_type(object.id) == H5I_DATASET) readArray(object.id, path);
  }

  void readArray(hid_t dataset, const std::string& path) {
    const Handle settings(H5Dget_create_plist(dataset));
    if (H5Pget_layout(settings.id) == H5D_VIRTUAL || H5Pget_external_count(settings.id) != 0)
      throw std::runtime_error("'" + path + "' is stored outside the file. Save the model again as one file");
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const H5T_class_t kind = H5Tget_class(type.id);
    // The layer that needs any other array will miss it.
    if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || H5Sget_simple_extent_type(space.id) == H5S_NULL) return;
    std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space.id)));
    checked(H5Sget_simple_extent_dims(space.id, shape.data(), nullptr));
    const auto count = static_cast<uint64_t>(checked(H5Sget_simple_extent_npoints(space.id)));
    spend(count, 4);
    std::vector<char>& bytes = arrays.emplace_back(count * 4);
    const hid_t wanted = kind == H5T_FLOAT ? H5T_NATIVE_FLOAT : H5T_NATIVE_INT32;
    if (count > 0) checked(H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
    index["arrays"].push_back({{"path", path}, {"isFloat", kind == H5T_FLOAT}, {"shape", shape}});
  }

  void readAttribute(hid_t group, const std::string& path, const std::string& name) {
    const Handle attribute(H5Aopen(group, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute.id));
    if (H5Tget_class(type.id) != H5T_STRING) return;
    const auto count =
        static_cast<size_t>(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id)).id)));
    const size_t width = H5Tget_size(type.id);
    spend(count, width);
    std::vector<char> bytes(count * width);
    if (count > 0) checked(H5Aread(attribute.id, type.id, bytes.data()));
    Json& texts = index["texts"][path + '@' + name] = Json::array();
    for (size_t i = 0; i < count; ++i) {
      const char* text = &bytes[i * width];
      size_t length = strnlen(text, width);
      if (H5Tis_variable_str(type.id) > 0) {
        std::memcpy(static_cast<void*>(&text), &bytes[i * width], sizeof text);
        length = text == nullptr ? 0 : std::strlen(text);
        spend(length, 1);
      }
      texts.push_back(length == 0 ? std::string() : std::string(text, length));
    }
  }

  Request left_;
};

hid_t openImage(std::vector<char>& bytes) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access.id, 1 << 20, false));
  checked(H5Pset_file_image(access.id, bytes.data(), bytes.size()));
  bytes = std::vector<char>();
  // The name must be that of no file.
  return H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access.id);
}

/// A damaged file can send the library round in circles.
void limitTime(const Request& request) {
  constexpr uint64_t kBytesPerSecond = 10'000'000;
  const rlim_t seconds = 5 + request.fileBytes / kBytesPerSecond;
  const rlimit cpu{seconds, seconds};
  const rlimit noCoreFile{0, 0};
  setrlimit(RLIMIT_CPU, &cpu);
  setrlimit(RLIMIT_CORE, &noCoreFile);
}

}  // namespace

int main() try {
  std::FILE* in = fdopen(3, "rb");
  std::FILE* out = fdopen(3, "wb");
  Request request;
  if (in == nullptr || out == nullptr || std::fread(&request, sizeof request, 1, in) != 1) return 2;
  std::vector<char> bytes(request.fileBytes);
  if (std::fread(bytes.data(), 1, bytes.size(), in) != bytes.size()) return 2;
  limitTime(request);
  H5PLset_loading_state(0);  // a file may name a filter, and that must load no code
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Reader reader(request);
  try {
    reader.readGroup(Handle(H5Gopen2(checked(openImage(bytes)), "/", H5P_DEFAULT)).id, "", 0);
  } catch (const std::runtime_error& error) {
    reader.index["error"] = error.what();
  }
  const std::vector<uint8_t> index = Json::to_cbor(reader.index);
  const uint64_t size = index.size();
  std::fwrite(&size, sizeof size, 1, out);
  std::fwrite(index.data(), 1, size, out);
  for (const std::vector<char>& array : reader.arrays) {
    if (!array.empty()) std::fwrite(array.data(), 1, array.size(), out);
  }
  std::fflush(out);
  std::_Exit(0);
} catch (const std::exception&) {
  return 2;
}
