// Test-only stand-in: see stand-ins/README.md.
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/backend/interface.h>
#include <jni.h>

#include <vector>

using executorch::extension::Module;

extern "C" {

JNIEXPORT jlong Java_org_pytorch_executorch_Module_open(JNIEnv* env, jobject, jstring path) {
  // The Android library is built with this on.
  executorch::runtime::BackendOptions<1> options;
  options.set_option("weight_cache_enabled", true);
  if (executorch::runtime::set_option("XnnpackBackend", options.view()) != executorch::runtime::Error::Ok) {
    env->FatalError("XNNPACK's weight cache could not be turned on");
  }
  const char* name = env->GetStringUTFChars(path, nullptr);
  auto* module = new Module(name, Module::LoadMode::Mmap);
  env->ReleaseStringUTFChars(path, name);
  return reinterpret_cast<jlong>(module);
}

JNIEXPORT jobjectArray Java_org_pytorch_executorch_Module_run(
    JNIEnv* env, jobject, jlong handle, jbyteArray bytes, jlongArray shape) {
  std::vector<jbyte> data(env->GetArrayLength(bytes));
  env->GetByteArrayRegion(bytes, 0, data.size(), data.data());
  std::vector<jlong> sizes(env->GetArrayLength(shape));
  env->GetLongArrayRegion(shape, 0, sizes.size(), sizes.data());
  auto input = executorch::extension::from_blob(
      data.data(), {sizes.begin(), sizes.end()}, executorch::aten::ScalarType::Byte);
  auto outputs = reinterpret_cast<Module*>(handle)->forward(input);
  if (!outputs.ok()) return nullptr;
  jobjectArray result = env->NewObjectArray(outputs->size(), env->FindClass("[F"), nullptr);
  for (size_t index = 0; index < outputs->size(); ++index) {
    const auto& tensor = outputs->at(index).toTensor();
    jfloatArray values = env->NewFloatArray(tensor.numel());
    env->SetFloatArrayRegion(values, 0, tensor.numel(), tensor.const_data_ptr<float>());
    env->SetObjectArrayElement(result, index, values);
  }
  return result;
}

JNIEXPORT void Java_org_pytorch_executorch_Module_close(JNIEnv*, jobject, jlong handle) {
  delete reinterpret_cast<Module*>(handle);
}
}
