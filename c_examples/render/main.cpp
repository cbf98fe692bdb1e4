// A small renderer. It draws a scene with the classic routine and with packets, under the same boxes,
// and then with Kousa's own scene, in batches, with ambient occlusion.
#include <getopt.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string>
#include <thread>

#include "built_in.hpp"
#include "load.hpp"
#include "shade.hpp"

namespace {

const char USAGE[] =
    "usage: render [options] [model.obj, .stl, .ply, .gltf or .glb]\n"
    "  --mode MODE    packets (beside the classic routine), mesh, or both (the default)\n"
    "  --out FOLDER   where packets.png and render.png go (.)\n"
    "  --width N      in pixels (960)\n"
    "  --samples N    a pixel, in mesh mode (16)\n"
    "  --group N      the most triangles under one of the host's boxes (each tracer's fastest)\n"
    "  --threads N    (one a core)\n";

struct Options {
  std::string mode = "both", out = ".";
  const char *mesh = nullptr;
  uint32_t width = 960, samples = 16, group = 0, threads = std::max(std::thread::hardware_concurrency(), 1u);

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
  if (argc - optind > 1) throw std::runtime_error("give at most one model");
  if (optind < argc) options.mesh = argv[optind];
  return options;
}

using Clock = std::chrono::steady_clock;
double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

using Pixel = std::array<uint8_t, 3>;
struct Picture {
  std::vector<Pixel> pixels;
  double seconds;
};

std::vector<Pixel> develop(const std::vector<vector3> &film) {
  const auto byte = [](real light) {
    return static_cast<uint8_t>(255 * std::pow(std::tanh(light), 1 / 2.2) + 0.5);
  };
  std::vector<Pixel> pixels;
  for (const auto &[red, green, blue] : film) pixels.push_back({byte(red), byte(green), byte(blue)});
  return pixels;
}

// Tiles of 16 by 16 pixels, as four of 8 by 8: rays that follow each other in a batch should be alike.
constexpr uint32_t TILE = 16;
static_assert(TILE * TILE == BATCH);

// The threads are the host's own: they take tiles in turn, and share one tracer. With no label, it shows no
// progress.
template <class Tracer>
Picture draw(const char *label, const Scene &scene, const Tracer &tracer, const Options &options,
             bool soft = false) {
  const uint32_t width = options.width, height = options.height(), samples = soft ? options.samples : 1;
  const uint32_t across = (width + TILE - 1) / TILE, tiles = across * ((height + TILE - 1) / TILE);
  std::vector<vector3> film(width * height);
  const auto start_paths = [&](uint32_t tile, uint32_t sample, std::vector<Path> &paths) {
    for (uint32_t i = 0; i < BATCH; ++i) {
      const uint32_t column = tile % across * TILE + i / 64 % 2 * 8 + i % 8;
      const uint32_t row = tile / across * TILE + i / 128 * 8 + i / 8 % 8, pixel = row * width + column;
      if (column >= width || row >= height) continue;
      Sampler sampler(pixel, static_cast<int>(sample));
      const auto [x, y] = samples > 1 ? sampler.next() : std::array{0.5, 0.5};
      const vector3 direction =
          scene.camera.through((2 * (column + x) - width) / height, 1 - 2 * (row + y) / height);
      const real share = 1.0 / samples;
      paths.push_back(
          {{scene.camera.eye, direction, HUGE_VAL, {}}, {share, share, share}, &film[pixel], sampler});
    }
  };

  const std::unique_ptr<SupportProgress, void (*)(SupportProgress *)> bar(
      label ? support_progress_new(label, tiles) : nullptr, support_progress_free);
  std::atomic<uint32_t> next_tile = 0;
  const auto work = [&] {
    Shader shader(scene, tracer, soft);
    std::vector<Path> paths;
    for (uint32_t tile; (tile = next_tile++) < tiles;) {
      for (uint32_t sample = 0; sample < samples; ++sample) {
        start_paths(tile, sample, paths);
        shader.gather(paths);
      }
      if (bar) support_progress_step(bar.get());
    }
  };
  const auto start = Clock::now();
  std::vector<std::future<void>> workers(options.threads);
  for (auto &worker : workers) worker = std::async(std::launch::async, work);
  for (auto &worker : workers) worker.get();
  const double seconds = seconds_since(start);
  return {develop(film), seconds};
}

// Draws with the group size that the options name, or else with the one that is fastest on a small picture.
template <class Tracer>
Picture draw_at_its_best(const char *label, const Scene &scene, Tracer tracer, const Options &options) {
  Options trial = options;
  trial.width = std::max(options.width / 4, 16u);
  trial.threads = 1;
  uint32_t best = options.group;
  double least = HUGE_VAL;
  for (; options.group == 0 && tracer.group <= 256; tracer.group *= 2) {
    const double seconds =
        std::min(draw(nullptr, scene, tracer, trial).seconds, draw(nullptr, scene, tracer, trial).seconds);
    if (seconds < least) least = seconds, best = tracer.group;
    if (seconds > 1.3 * least) break;
  }
  tracer.group = best;
  Picture picture = draw(label, scene, tracer, options);
  std::printf("%-18s%.3f s, with up to %u triangles a box\n", label, picture.seconds, best);
  return picture;
}

bool save(const Picture &picture, const char *name, const Options &options) {
  const std::string path = options.out + "/" + name;
  const auto *bytes = reinterpret_cast<const uint8_t *>(picture.pixels.data());
  if (!support_write_png(path.c_str(), bytes, options.width, options.height())) return false;
  std::printf("wrote             %s\n", path.c_str());
  return true;
}

Picture compare(const Scene &scene, const SceneTracer &whole, const Options &options) {
  const bool both_sides = whole.shows_back_faces(scene.camera);
  if (both_sides)
    std::printf(
        "back faces show, and the classic routine misses them: both tracers get reversed copies too\n");
  const Groups groups(scene, both_sides);
  const Picture classic = draw_at_its_best("classic, inlined", scene, ClassicTracer(groups), options);
  Picture packets = draw_at_its_best("packets", scene, PacketTracer(groups), options);
  std::printf("speed-up          %.1fx, with the host's box tests and shading in both\n",
              classic.seconds / packets.seconds);
  size_t differing = 0;
  for (size_t i = 0; i < classic.pixels.size(); ++i) differing += classic.pixels[i] != packets.pixels[i];
  std::printf("differing pixels  %zu of %zu\n", differing, classic.pixels.size());
  const double seconds = draw("batches", scene, whole, options).seconds;
  std::printf(
      "batches           %.3f s, with Kousa's BVH in place of the host's: %.1fx the classic routine\n",
      seconds, classic.seconds / seconds);
  return packets;
}

bool render(const Options &options) {
  const auto scene =
      options.mesh ? load_scene(options.mesh, real(options.width) / options.height()) : built_in_scene();
  if (!scene) return false;
  std::printf("scene             %s, %zu triangles in %zu instances of %zu meshes\n",
              options.mesh ? options.mesh : "built-in", scene->triangle_count(), scene->objects.size(),
              scene->models.size());
  std::printf("instruction set   %s\n", kousa_isa());
  std::printf("picture           %u x %u, threads: %u\n", options.width, options.height(), options.threads);

  const auto start = Clock::now();
  const SceneTracer tracer(*scene, options.threads);
  const double build_seconds = seconds_since(start);
  // The host's own boxes need a copy of each instance's triangles.
  const bool too_many = scene->objects.size() > 1 && scene->triangle_count() > 10'000'000;
  if (too_many && options.mode == "packets")
    throw std::runtime_error("the instances make over ten million triangles: use --mode mesh");
  if (too_many && options.mode == "both")
    std::printf("packets           left out: over ten million triangles\n");
  if (!too_many && options.mode != "mesh" && !save(compare(*scene, tracer, options), "packets.png", options))
    return false;
  if (options.mode == "packets") return true;

  const Picture picture = draw("mesh", *scene, tracer, options, true);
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
