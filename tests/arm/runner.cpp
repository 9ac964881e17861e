// Runs a program on each input in turn: runner PROGRAM SIDE < pixels > floats.
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int, char** arguments) {
  executorch::extension::Module module(arguments[1]);
  const int side = std::atoi(arguments[2]);
  std::vector<unsigned char> pixels(3 * side * side);
  while (std::fread(pixels.data(), pixels.size(), 1, stdin)) {
    auto input = executorch::extension::from_blob(
        pixels.data(), {1, side, side, 3}, executorch::aten::ScalarType::Byte);
    auto outputs = module.forward(input);
    if (!outputs.ok()) return 1;
    for (const auto& output : *outputs) {
      const auto& tensor = output.toTensor();
      std::fwrite(tensor.const_data_ptr<float>(), sizeof(float), tensor.numel(), stdout);
    }
  }
}
