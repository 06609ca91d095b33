#include "core/capture/module/video_writer.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
}

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "core/capture/module/opencv_bitmap.hpp"

namespace opscope {
namespace {

constexpr int kTicksPerSecond = 60'000;

void check(int status) {
  if (status >= 0) return;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(status, cause.data(), cause.size());
  throw std::runtime_error(cause.data());
}

struct Release {
  void operator()(AVFormatContext* file) const {
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
  void operator()(AVCodecContext* encoder) const { avcodec_free_context(&encoder); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};
template <typename T>
using Owned = std::unique_ptr<T, Release>;

Owned<AVCodecContext> openEncoder(int width, int height, double framesPerSecond) {
  const AVCodec* codec = avcodec_find_encoder_by_name("libx264");
  if (codec == nullptr) throw std::runtime_error("this system's FFmpeg has no libx264 encoder");
  Owned<AVCodecContext> encoder(avcodec_alloc_context3(codec));
  encoder->width = width;
  encoder->height = height;
  encoder->pix_fmt = AV_PIX_FMT_YUV420P;
  encoder->colorspace = AVCOL_SPC_SMPTE170M;  // what OpenCV converts to
  encoder->time_base = {1, kTicksPerSecond};
  encoder->framerate = av_d2q(framesPerSecond, kTicksPerSecond);
  encoder->max_b_frames = 0;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  // The cores belong to the model that is being timed.
  encoder->thread_count = 1;
  check(av_opt_set(encoder->priv_data, "preset", "superfast", 0));
  check(avcodec_open2(encoder.get(), codec, nullptr));
  return encoder;
}

class FfmpegWriter final : public VideoWriter {
 public:
  FfmpegWriter(const std::string& url, const std::string& container, int width, int height, double framesPerSecond)
      : bitmap_(width, height),
        encoder_(openEncoder(width, height, framesPerSecond)),
        frameTicks_(std::llround(kTicksPerSecond / framesPerSecond)) {
    AVFormatContext* file = nullptr;
    check(avformat_alloc_output_context2(&file, nullptr, container.c_str(), nullptr));
    file_.reset(file);
    AVStream* stream = avformat_new_stream(file, nullptr);
    stream->time_base = encoder_->time_base;
    check(avcodec_parameters_from_context(stream->codecpar, encoder_.get()));
    check(avio_open(&file->pb, url.c_str(), AVIO_FLAG_WRITE));
    check(avformat_write_header(file, nullptr));
  }

  Canvas& canvas() override { return bitmap_; }

  void write(double seconds) override {
    cv::cvtColor(bitmap_.rgb(), planes_, cv::COLOR_RGB2YUV_I420);
    bitmap_.rgb() = cv::Scalar::all(0);
    const Owned<AVFrame> frame(av_frame_alloc());
    frame->format = encoder_->pix_fmt;
    frame->width = encoder_->width;
    frame->height = encoder_->height;
    // Matroska counts milliseconds, and no two frames may share one.
    frame->pts = std::max<int64_t>(std::llround(seconds * kTicksPerSecond), nextTick_);
    nextTick_ = frame->pts + kTicksPerSecond / 1000;
    check(av_image_fill_arrays(frame->data, frame->linesize, planes_.data, encoder_->pix_fmt, frame->width,
                               frame->height, 1));
    encode(frame.get());
  }

  void finish() override {
    encode(nullptr);
    check(av_write_trailer(file_.get()));
    check(avio_closep(&file_->pb));
  }

 private:
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame));
    const Owned<AVPacket> packet(av_packet_alloc());
    while (avcodec_receive_packet(encoder_.get(), packet.get()) == 0) {
      packet->duration = frameTicks_;
      av_packet_rescale_ts(packet.get(), encoder_->time_base, file_->streams[0]->time_base);
      check(av_interleaved_write_frame(file_.get(), packet.get()));
    }
  }

  OpenCvBitmap bitmap_;
  cv::Mat planes_;
  Owned<AVCodecContext> encoder_;
  Owned<AVFormatContext> file_;
  int64_t frameTicks_;
  int64_t nextTick_ = 0;
};

}  // namespace

std::unique_ptr<VideoWriter> makeVideoWriter(const std::string& url, const std::string& container, int width,
                                             int height, double framesPerSecond) {
  av_log_set_level(AV_LOG_QUIET);
  return std::make_unique<FfmpegWriter>(url, container, width, height, framesPerSecond);
}

}  // namespace opscope
