// Ownership for sayso.h, in C++11 with no exceptions and no RTTI. sayso.h documents every call.
//
// Each owner converts to its C pointer, so any function of sayso.h takes it as it is:
// sayso_scene_open(runtime, market). Runtime has methods for the calls of every frame.
#ifndef SAYSO_HPP
#define SAYSO_HPP

#include "sayso.h"

#include <initializer_list>
#include <utility>

#if __cplusplus >= 201703L
#define SAYSO_NODISCARD [[nodiscard]]
#else
#define SAYSO_NODISCARD
#endif

namespace sayso {

// A struct that starts with `size`, set up as by SAYSO_INIT: `auto host = sayso::make<sayso_host>();`
template <class T> T make() noexcept {
    T value{};
    value.size = sizeof value;
    return value;
}

inline sayso_config default_config() noexcept {
    auto config = make<sayso_config>();
    sayso_config_default(&config);
    return config;
}

// An array, a contiguous container or a braced list, for the length of one call.
template <class T> class Span {
  public:
    Span() noexcept = default;
    Span(const T *data, size_t size) noexcept : data_(data), size_(size) {}
    Span(const std::initializer_list<T> &list) noexcept : Span(list.begin(), list.size()) {}
    template <size_t N> Span(const T (&array)[N]) noexcept : Span(array, N) {}
    template <class Container, class = decltype(std::declval<const Container &>().data())>
    Span(const Container &container) noexcept : Span(container.data(), container.size()) {}

    const T *data() const noexcept { return data_; }
    size_t size() const noexcept { return size_; }

  private:
    const T *data_ = nullptr;
    size_t size_ = 0;
};

// It points into the three arrays, so pass it straight to Runtime::start_director.
inline sayso_level level(uint32_t start, uint32_t exit, Span<sayso_area> areas, Span<sayso_link> links,
                         Span<sayso_cache> caches = {}) noexcept {
    auto level = make<sayso_level>();
    level.start = start;
    level.exit = exit;
    level.areas = areas.data();
    level.area_count = areas.size();
    level.links = links.data();
    level.link_count = links.size();
    level.caches = caches.data();
    level.cache_count = caches.size();
    return level;
}

namespace detail {

inline void destroy(sayso_database *database) noexcept { sayso_database_close(database); }
inline void destroy(sayso_runtime *runtime) noexcept { sayso_runtime_destroy(runtime); }
inline void destroy(sayso_scratch *scratch) noexcept { sayso_scratch_destroy(scratch); }

template <class T> class Owner {
  public:
    Owner() noexcept = default;
    Owner(const Owner &) = delete;
    Owner(Owner &&other) noexcept : pointer_(other.release()) {}
    Owner &operator=(const Owner &) = delete;
    Owner &operator=(Owner &&other) noexcept {
        reset(other.release());
        return *this;
    }
    ~Owner() { reset(); }

    operator T *() noexcept { return pointer_; }
    operator const T *() const noexcept { return pointer_; }

    // Empties it, and gives the place for a C function to put a new one.
    T **out() noexcept {
        reset();
        return &pointer_;
    }
    T *release() noexcept {
        T *released = pointer_;
        pointer_ = nullptr;
        return released;
    }
    void reset(T *pointer = nullptr) noexcept {
        std::swap(pointer, pointer_);
        destroy(pointer);
    }

  private:
    T *pointer_ = nullptr;
};

} // namespace detail

using Database = detail::Owner<sayso_database>;
using Scratch = detail::Owner<sayso_scratch>;

// A save, or text.
class Buffer {
  public:
    Buffer() noexcept = default;
    Buffer(const Buffer &) = delete;
    Buffer(Buffer &&other) noexcept { std::swap(buffer_, other.buffer_); }
    Buffer &operator=(const Buffer &) = delete;
    Buffer &operator=(Buffer &&other) noexcept {
        std::swap(buffer_, other.buffer_);
        return *this;
    }
    ~Buffer() { sayso_buffer_free(&buffer_); }

    // Empties it, and gives the place for a C function to fill.
    sayso_buffer *out() noexcept {
        sayso_buffer_free(&buffer_);
        return &buffer_;
    }
    // Never null, and followed by a NUL.
    const char *data() const noexcept { return buffer_.data != nullptr ? buffer_.data : ""; }
    size_t size() const noexcept { return buffer_.length; }

  private:
    sayso_buffer buffer_{};
};

class Runtime : public detail::Owner<sayso_runtime> {
  public:
    // Also checks that the library can serve this header.
    SAYSO_NODISCARD sayso_status create(const sayso_config &config = default_config()) noexcept {
        const sayso_status status = sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR);
        return status != SAYSO_OK ? status : sayso_runtime_create(&config, out());
    }
    SAYSO_NODISCARD sayso_status mount(const sayso_database *database, sayso_mount *mount = nullptr) noexcept {
        return sayso_runtime_mount(*this, database, mount);
    }
    sayso_status unmount(sayso_mount mount) noexcept { return sayso_runtime_unmount(*this, mount); }

    // On an error, these three give an id that no rule tests, and that no call will store.
    sayso_key key(const char *name) noexcept {
        sayso_key key = UINT32_MAX;
        sayso_key_get(*this, name, &key);
        return key;
    }
    sayso_word word(const char *name) noexcept {
        sayso_word word = 0;
        sayso_word_get(*this, name, &word);
        return word;
    }
    sayso_speaker add_speaker(uint64_t id, const char *name) noexcept {
        sayso_speaker speaker = 0;
        sayso_speaker_add(*this, id, word(name), &speaker);
        return speaker;
    }

    // "" if there is no such word.
    const char *word_name(sayso_word word) const noexcept {
        const char *name = "";
        sayso_word_name(*this, word, &name);
        return name;
    }

    sayso_status set_facts(sayso_owner owner, Span<sayso_fact> facts) noexcept {
        return sayso_facts_set(*this, owner, facts.data(), facts.size());
    }
    // `winners` has room for one for each speaker.
    sayso_status match_crowd(sayso_word concept_id, Span<sayso_speaker> speakers, sayso_winner *winners,
                             Span<sayso_fact> facts = {}) noexcept {
        const sayso_query query = {sizeof query, concept_id, 0, facts.data(), facts.size(), nullptr, 0};
        return sayso_match_crowd(*this, &query, speakers.data(), speakers.size(), winners);
    }
    sayso_status raise(sayso_speaker speaker, sayso_word concept_id, Span<sayso_fact> facts = {},
                       sayso_outcome *outcome = nullptr) noexcept {
        const sayso_request request = {speaker, concept_id, facts.data(), facts.size()};
        return sayso_raise(*this, &request, outcome);
    }
    sayso_status advance(sayso_time elapsed) noexcept { return sayso_advance(*this, elapsed); }

    // `for (sayso_cue cue; runtime.poll(cue);)`. False if there is no cue, or on an error.
    bool poll(sayso_cue &cue) noexcept {
        cue.size = sizeof cue;
        return sayso_poll(*this, &cue) == SAYSO_OK;
    }
    // The text of one field of a cue's payload, or null.
    const char *field_text(const sayso_cue &cue, const char *name) const noexcept {
        sayso_field field{};
        sayso_cue_field(*this, &cue, name, &field);
        return field.text;
    }

    // The story. Call sync_story before the others.
    SAYSO_NODISCARD sayso_status sync_story() noexcept { return sayso_story_sync(*this); }
    sayso_status update_story() noexcept { return sayso_story_update(*this); }
    sayso_status event(sayso_word concept_id, Span<sayso_fact> facts = {}, sayso_speaker speaker = 0) noexcept {
        return sayso_story_event(*this, concept_id, facts.data(), facts.size(), speaker);
    }
    // SAYSO_QUEST_WAITING if no such quest is mounted.
    sayso_quest_status quest_status(const char *name) const noexcept {
        sayso_quest quest{};
        sayso_quest_find(*this, name, &quest);
        return quest.status;
    }
    SAYSO_NODISCARD sayso_status start_director(const sayso_level &level, Span<uint64_t> players,
                                                uint64_t seed) noexcept {
        return sayso_director_start(*this, &level, players.data(), players.size(), seed);
    }
    sayso_status report(uint64_t player, sayso_player_report report, uint32_t area = 0, float amount = 0) noexcept {
        return sayso_director_report(*this, player, report, area, amount);
    }

    SAYSO_NODISCARD sayso_status save(Buffer &save) const noexcept { return sayso_save(*this, save.out()); }
    // `save` is any container of bytes, such as a Buffer, a std::string or a std::vector<uint8_t>.
    template <class Bytes> SAYSO_NODISCARD sayso_status load(const Bytes &save, Buffer *lost = nullptr) noexcept {
        static_assert(sizeof *save.data() == 1, "a save is bytes");
        return sayso_load(*this, save.data(), save.size(), lost != nullptr ? lost->out() : nullptr);
    }
};

} // namespace sayso

#undef SAYSO_NODISCARD

#endif // SAYSO_HPP
