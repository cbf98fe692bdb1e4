// A small renderer. It draws a scene with the classic routine and with packets, under the same boxes,
// and then with Kousa's own tree and ambient occlusion.
#include <getopt.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string>
#include <thread>

#include "built_in.hpp"
#include "shade.hpp"

namespace {

const char USAGE[] =
    "usage: render [options] [mesh.obj]\n"
    "  --mode MODE    packets (beside the classic routine), mesh, or both (the default)\n"
    "  --out FOLDER   where packets.png and render.png go (.)\n"
    "  --width N      in pixels (960)\n"
    "  --samples N    a pixel, in mesh mode (16)\n"
    "  --group N      the most triangles under one of the host's boxes (1024)\n"
    "  --threads N    (one a core)\n";

struct Options {
  std::string mode = "both", out = ".";
  const char *mesh = nullptr;
  uint32_t width = 960, samples = 16, group = 1024,
           threads = std::max(std::thread::hardware_concurrency(), 1u);

  uint32_t height() const { return width * 9 / 16; }
};

uint32_t number(const char *name, long least, long most) {
  char *end = nullptr;
  const long value = std::strtol(optarg, &end, 10);
  if (*end == 0 && value >= least && value <= most) return static_cast<uint32_t>(value);
  throw std::runtime_error(std::string("--") + name + " takes a whole number from " + std::to_string(least) +
                           " to " + std::to_string(most) + ", not '" + optarg + "'");
}

Options parse(int argc, char **argv) {
  const option known[] = {
      {"mode", required_argument, nullptr, 'm'},  {"out", required_argument, nullptr, 'o'},
      {"width", required_argument, nullptr, 'w'}, {"samples", required_argument, nullptr, 's'},
      {"group", required_argument, nullptr, 'g'}, {"threads", required_argument, nullptr, 't'},
      {"help", no_argument, nullptr, 'h'},        {}};
  Options options;
  for (int key; (key = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
    switch (key) {
      case 'm':
        options.mode = optarg;
        break;
      case 'o':
        options.out = optarg;
        break;
      case 'w':
        options.width = number("width", 16, 8192);
        break;
      case 's':
        options.samples = number("samples", 1, 4096);
        break;
      case 'g':
        options.group = number("group", 8, 1 << 30);
        break;
      case 't':
        options.threads = number("threads", 1, 1024);
        break;
      default:
        std::fputs(USAGE, key == 'h' ? stdout : stderr);
        std::exit(key == 'h' ? 0 : 2);
    }
  }
  if (options.mode != "both" && options.mode != "packets" && options.mode != "mesh")
    throw std::runtime_error("--mode takes packets, mesh or both, not '" + options.mode + "'");
  if (argc - optind > 1) throw std::runtime_error("give at most one mesh");
  if (optind < argc) options.mesh = argv[optind];
  return options;
}

using Clock = std::chrono::steady_clock;
double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

using Light = std::array<float, 3>;
using Pixel = std::array<uint8_t, 3>;
struct Picture {
  std::vector<Pixel> pixels;
  double seconds;
};

std::vector<Pixel> develop(const std::vector<Light> &film) {
  const auto byte = [](real light) {
    return static_cast<uint8_t>(255 * std::pow(std::tanh(light), 1 / 2.2) + 0.5);
  };
  std::vector<Pixel> pixels;
  for (const auto &[red, green, blue] : film) pixels.push_back({byte(red), byte(green), byte(blue)});
  return pixels;
}

// The threads are the host's own: they take rows in turn, and share one tracer.
template <class Tracer>
Picture draw(const char *label, const Scene &scene, const Tracer &tracer, const Options &options) {
  const bool soft = std::is_same_v<Tracer, MeshTracer>;
  const uint32_t width = options.width, height = options.height(), samples = soft ? options.samples : 1;
  const Shader shader(scene, tracer, soft);
  const auto pixel = [&](uint32_t column, uint32_t row) {
    vector3 sum = {};
    for (uint32_t sample = 0; sample < samples; ++sample) {
      Sampler sampler(row * width + column, static_cast<int>(sample));
      const auto [x, y] = samples > 1 ? sampler.next() : std::array{0.5, 0.5};
      const vector3 direction =
          scene.camera.through((2 * (column + x) - width) / height, 1 - 2 * (row + y) / height);
      sum = sum + shader.light({scene.camera.eye, direction, HUGE_VAL, KOUSA_NO_ID}, sampler);
    }
    return Light{float(sum.x / samples), float(sum.y / samples), float(sum.z / samples)};
  };

  std::vector<Light> film(width * height);
  const std::unique_ptr<SupportProgress, void (*)(SupportProgress *)> bar(support_progress_new(label, height),
                                                                          support_progress_free);
  std::atomic<uint32_t> next_row = 0;
  const auto work = [&] {
    for (uint32_t row; (row = next_row++) < height; support_progress_step(bar.get()))
      for (uint32_t column = 0; column < width; ++column) film[row * width + column] = pixel(column, row);
  };
  const auto start = Clock::now();
  std::vector<std::future<void>> workers(options.threads);
  for (auto &worker : workers) worker = std::async(std::launch::async, work);
  for (auto &worker : workers) worker.get();
  const double seconds = seconds_since(start);
  return {develop(film), seconds};
}

bool save(const Picture &picture, const char *name, const Options &options) {
  const std::string path = options.out + "/" + name;
  const auto *bytes = reinterpret_cast<const uint8_t *>(picture.pixels.data());
  if (!support_write_png(path.c_str(), bytes, options.width, options.height())) return false;
  std::printf("wrote             %s\n", path.c_str());
  return true;
}

Picture draw_twice(Scene scene, bool both_sides, const Options &options) {
  if (both_sides) {
    std::printf(
        "back faces show, and the classic routine misses them: both tracers get reversed copies too\n");
    for (Triangle triangle : std::vector(scene.triangles))
      scene.triangles.push_back({triangle[0], triangle[2], triangle[1]});
  }
  const Groups groups(scene, options.group);
  const Picture classic = draw("classic", scene, ClassicTracer(scene, groups), options);
  std::printf("classic, inlined  %.3f s\n", classic.seconds);
  Picture packets = draw("packets", scene, PacketTracer(scene, groups), options);
  std::printf("packets           %.3f s\n", packets.seconds);
  std::printf("speed-up          %.1fx, shading included, with up to %u triangles a box\n",
              classic.seconds / packets.seconds, options.group);
  size_t differing = 0;
  for (size_t i = 0; i < classic.pixels.size(); ++i) differing += classic.pixels[i] != packets.pixels[i];
  std::printf("differing pixels  %zu of %zu\n", differing, classic.pixels.size());
  return packets;
}

bool render(const Options &options) {
  const auto scene =
      options.mesh ? load_scene(options.mesh, real(options.width) / options.height()) : built_in_scene();
  if (!scene) return false;
  std::printf("scene             %s, %zu triangles\n", options.mesh ? options.mesh : "built-in",
              scene->triangles.size());
  std::printf("instruction set   %s\n", kousa_isa());
  std::printf("picture           %u x %u, threads: %u\n", options.width, options.height(), options.threads);

  const auto start = Clock::now();
  const MeshTracer mesh(*scene);
  const double build_seconds = seconds_since(start);
  if (options.mode != "mesh" &&
      !save(draw_twice(*scene, mesh.shows_back_faces(scene->camera), options), "packets.png", options))
    return false;
  if (options.mode == "packets") return true;

  const Picture picture = draw("mesh", *scene, mesh, options);
  std::printf("mesh              %.3f s to build, %.3f s for %u samples a pixel with ambient occlusion\n",
              build_seconds, picture.seconds, options.samples);
  return save(picture, "render.png", options);
}

}  // namespace

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    return render(parse(argc, argv)) ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
