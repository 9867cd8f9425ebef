// Ownership for sayso.h, in C++11 with no exceptions and no RTTI. sayso.h documents every call.
//
// Each owner converts to its C pointer, so any function of sayso.h takes it as it is:
// sayso_scene_open(runtime, market). Runtime has methods for the calls of every frame.
//
// sayso::typed::Runtime has them with a distinct type for each kind of handle, and with results that
// cannot be ignored. Prefer it in new code.
#ifndef SAYSO_HPP
#define SAYSO_HPP

#include "sayso.h"

#include <initializer_list>
#include <type_traits>
#include <utility>

#if __cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#define SAYSO_NODISCARD [[nodiscard]]
#else
#define SAYSO_NODISCARD
#endif

#if __cplusplus < 201703L && defined(__GNUC__)
#define SAYSO_CHECKED __attribute__((warn_unused_result))
#else
#define SAYSO_CHECKED SAYSO_NODISCARD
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
inline void destroy(sayso_snapshot *snapshot) noexcept { sayso_snapshot_destroy(snapshot); }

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
using Snapshot = detail::Owner<sayso_snapshot>;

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
    // A cue's text with any values filled in, in `buffer`. It is cut short if it does not fit.
    template <size_t N> const char *text(const sayso_cue &cue, char (&buffer)[N]) const noexcept {
        sayso_cue_text(*this, &cue, buffer, N, nullptr);
        return buffer;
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

// `sayso export header` defines these.
template <class Kind> struct Name;
struct KeyKind;
struct WordKind;
struct ConceptKind;

namespace typed {

// A handle that converts to nothing. `id` is what sayso.h takes, and is 0 for none.
template <class Tag, class Id> struct Handle {
    constexpr Handle() noexcept : id(0) {}
    constexpr explicit Handle(Id raw) noexcept : id(raw) {}

    constexpr explicit operator bool() const noexcept { return id != 0; }
    friend constexpr bool operator==(Handle a, Handle b) noexcept { return a.id == b.id; }
    friend constexpr bool operator!=(Handle a, Handle b) noexcept { return a.id != b.id; }
    friend constexpr bool operator<(Handle a, Handle b) noexcept { return a.id < b.id; }

    Id id;
};

using Key = Handle<KeyKind, sayso_key>;
using Word = Handle<WordKind, sayso_word>;
using Concept = Handle<ConceptKind, sayso_word>;
using Speaker = Handle<struct SpeakerKind, sayso_speaker>;
using Mount = Handle<struct MountKind, sayso_mount>;
using Ticket = Handle<struct TicketKind, sayso_ticket>;
using Conversation = Handle<struct ConversationKind, sayso_conversation>;

inline sayso_fact fact(Key key, float number) noexcept { return sayso_fact_number(key.id, number); }
inline sayso_fact fact(Key key, Word word) noexcept { return sayso_fact_word(key.id, word.id); }
inline sayso_fact fact(Key key, Speaker speaker) noexcept { return sayso_fact_speaker(key.id, speaker.id); }

// True unless it is an error, so the opposite of a bare sayso_status.
struct Status {
    constexpr Status(sayso_status status) noexcept : code(status) {}

    constexpr explicit operator bool() const noexcept { return code >= 0; }
    const char *message() const noexcept { return sayso_status_message(code); }

    sayso_status code;
};

// True if it has a value, which is otherwise zero.
template <class T> struct Result {
    constexpr explicit operator bool() const noexcept { return status.code == SAYSO_OK; }

    Status status;
    T value;
};

// Each method is the function of sayso.h that it calls. For any other, it converts to a sayso_runtime *.
class Runtime : public detail::Owner<sayso_runtime> {
  public:
    // Also checks that the library can serve this header.
    SAYSO_CHECKED Status create(const sayso_config &config = default_config()) noexcept {
        const sayso_status status = sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR);
        return status != SAYSO_OK ? status : sayso_runtime_create(&config, out());
    }
    SAYSO_CHECKED Result<sayso_usage> usage(sayso_capacity capacity) const noexcept {
        auto usage = make<sayso_usage>();
        const sayso_status status = sayso_runtime_usage(*this, capacity, &usage);
        return {status, usage};
    }

    SAYSO_CHECKED Result<Mount> mount(const sayso_database *database) noexcept {
        return handle_of<Mount>(sayso_runtime_mount, database);
    }
    SAYSO_CHECKED Status reload(Mount mount, const sayso_database *database) noexcept {
        return sayso_runtime_reload(*this, mount.id, database);
    }
    SAYSO_CHECKED Status unmount(Mount mount) noexcept { return sayso_runtime_unmount(*this, mount.id); }
    SAYSO_CHECKED Status set_place(Mount region, Word place) noexcept {
        return sayso_mount_set_place(*this, region.id, place.id);
    }

    // Each takes text, or an exported name of its own kind.
    SAYSO_CHECKED Result<Key> key(const char *name) noexcept { return handle_of<Key>(sayso_key_get, name); }
    SAYSO_CHECKED Result<Word> word(const char *name) noexcept { return handle_of<Word>(sayso_word_get, name); }
    SAYSO_CHECKED Result<Concept> concept_id(const char *name) noexcept {
        return handle_of<Concept>(sayso_word_get, name);
    }
    template <class Kind> SAYSO_CHECKED Result<Key> key(const Name<Kind> &name) noexcept {
        static_assert(std::is_same<Kind, KeyKind>::value, "this name is not a key");
        return key(name.text);
    }
    template <class Kind> SAYSO_CHECKED Result<Word> word(const Name<Kind> &name) noexcept {
        static_assert(!std::is_same<Kind, KeyKind>::value, "this name is a key");
        return word(name.text);
    }
    template <class Kind> SAYSO_CHECKED Result<Concept> concept_id(const Name<Kind> &name) noexcept {
        static_assert(std::is_same<Kind, ConceptKind>::value, "this name is not a concept");
        return concept_id(name.text);
    }

    SAYSO_CHECKED Result<const char *> word_name(Word word) const noexcept {
        return value_of<const char *>(sayso_word_name, *this, word.id);
    }

    SAYSO_CHECKED Result<Speaker> add_speaker(uint64_t id, Word name) noexcept {
        return handle_of<Speaker>(sayso_speaker_add, id, name.id);
    }
    SAYSO_CHECKED Result<Speaker> find_speaker(uint64_t id) const noexcept {
        const auto found = value_of<sayso_speaker>(sayso_speaker_find, *this, id);
        return {found.status, Speaker{found.value}};
    }
    SAYSO_CHECKED Status remove_speaker(Speaker speaker) noexcept { return sayso_speaker_remove(*this, speaker.id); }
    SAYSO_CHECKED Status set_parked(Speaker speaker, bool parked) noexcept {
        return sayso_speaker_set_parked(*this, speaker.id, parked);
    }
    SAYSO_CHECKED Status set_position(Speaker speaker, const float *xyz) noexcept {
        return sayso_speaker_set_position(*this, speaker.id, xyz);
    }
    SAYSO_CHECKED Status set_place(Speaker speaker, Word place) noexcept {
        return sayso_speaker_set_place(*this, speaker.id, place.id);
    }

    SAYSO_CHECKED Status set_facts(Speaker speaker, Span<sayso_fact> facts) noexcept {
        return sayso_facts_set(*this, sayso_of_speaker(speaker.id), facts.data(), facts.size());
    }
    SAYSO_CHECKED Status set_facts(Mount region, Span<sayso_fact> facts) noexcept {
        return sayso_facts_set(*this, sayso_of_region(region.id), facts.data(), facts.size());
    }
    SAYSO_CHECKED Status set_world_facts(Span<sayso_fact> facts) noexcept {
        return sayso_facts_set(*this, sayso_of_world(), facts.data(), facts.size());
    }
    // `values` has one for each speaker.
    SAYSO_CHECKED Status set_column(Key key, Span<Speaker> speakers, const float *values) noexcept {
        return sayso_facts_set_column(*this, key.id, ids(speakers), sizeof(Speaker), values, sizeof *values,
                                      SAYSO_COLUMN_FLOAT, speakers.size());
    }

    SAYSO_CHECKED Result<sayso_outcome> raise(Speaker speaker, Concept about, Span<sayso_fact> facts = {}) noexcept {
        const sayso_request request = {speaker.id, about.id, facts.data(), facts.size()};
        return value_of<sayso_outcome>(sayso_raise, *this, &request);
    }
    SAYSO_CHECKED Status stimulate(Concept about, Span<Speaker> perceivers, Span<sayso_fact> facts = {}) noexcept {
        return sayso_stimulate(*this, about.id, facts.data(), facts.size(), ids(perceivers), perceivers.size());
    }
    SAYSO_CHECKED Result<sayso_time> now() const noexcept { return value_of<sayso_time>(sayso_runtime_now, *this); }
    SAYSO_CHECKED Status advance(sayso_time elapsed) noexcept { return sayso_advance(*this, elapsed); }
    // A frame's seconds would be cut to no microseconds at all.
    template <class Seconds, class = typename std::enable_if<std::is_floating_point<Seconds>::value>::type>
    Status advance(Seconds) = delete;
    // Gives `each` every cue that is waiting.
    template <class Each> SAYSO_CHECKED Status poll_all(Each each) {
        auto cue = make<sayso_cue>();
        sayso_status status = sayso_poll(*this, &cue);
        for (; status == SAYSO_OK; status = sayso_poll(*this, &cue)) {
            each(static_cast<const sayso_cue &>(cue));
        }
        return status == SAYSO_NONE ? SAYSO_OK : status;
    }
    // False, with no error, if the speaker is silent.
    SAYSO_CHECKED Result<sayso_cue> current_line(Speaker speaker) const noexcept {
        auto cue = make<sayso_cue>();
        const sayso_status status = sayso_speaker_current_line(*this, speaker.id, &cue);
        return {status, cue};
    }
    // A cue's text with any values filled in. If it is cut short, that is an error, with the size that it needs.
    template <size_t N> SAYSO_CHECKED Result<size_t> text(const sayso_cue &cue, char (&buffer)[N]) const noexcept {
        return value_of<size_t>(sayso_cue_text, *this, &cue, buffer, N);
    }
    // False, with no error, if the cue's payload has no such field.
    SAYSO_CHECKED Result<sayso_field> field(const sayso_cue &cue, const char *name) const noexcept {
        return value_of<sayso_field>(sayso_cue_field, *this, &cue, name);
    }
    SAYSO_CHECKED Status end_line(Ticket ticket) noexcept { return sayso_line_end(*this, ticket.id); }
    SAYSO_CHECKED Status cut_line(Ticket ticket) noexcept { return sayso_line_cut(*this, ticket.id); }

    SAYSO_CHECKED Result<Conversation> begin_conversation(Word name, Span<Speaker> members, Word scene = {}) noexcept {
        return handle_of<Conversation>(sayso_conversation_begin, name.id, ids(members), members.size(), scene.id);
    }
    SAYSO_CHECKED Status end_conversation(Conversation conversation) noexcept {
        return sayso_conversation_end(*this, conversation.id);
    }

    SAYSO_CHECKED Status sync_story() noexcept { return sayso_story_sync(*this); }
    SAYSO_CHECKED Status update_story() noexcept { return sayso_story_update(*this); }
    SAYSO_CHECKED Status event(Concept about, Span<sayso_fact> facts = {}, Speaker cause = {}) noexcept {
        return sayso_story_event(*this, about.id, facts.data(), facts.size(), cause.id);
    }

    SAYSO_CHECKED Status set_voice_limit(uint32_t limit) noexcept { return sayso_voices_set_limit(*this, limit); }
    SAYSO_CHECKED Status set_voice_limit(Concept about, uint32_t limit) noexcept {
        return sayso_voices_set_limit_concept(*this, about.id, limit);
    }
    SAYSO_CHECKED Status set_voice_limit(Speaker listener, uint32_t limit) noexcept {
        return sayso_voices_set_limit_around(*this, listener.id, limit);
    }
    // These give the count, even if the array is too short for it.
    SAYSO_CHECKED Result<size_t> find_lines(Mount mount, Word speaker_name, Concept about, uint64_t *line_ids,
                                            size_t capacity, Span<sayso_fact> facts = {}) noexcept {
        return value_of<size_t>(sayso_line_list_possible, *this, mount.id, speaker_name.id, about.id, facts.data(),
                                facts.size(), line_ids, capacity);
    }
    SAYSO_CHECKED Result<size_t> find_lines_after(Ticket ticket, uint64_t *line_ids, size_t capacity) noexcept {
        return value_of<size_t>(sayso_line_list_after, *this, ticket.id, line_ids, capacity);
    }

    // These give the length, likewise.
    SAYSO_CHECKED Result<size_t> message_of_cue(Speaker listener, void *bytes, size_t capacity) const noexcept {
        return value_of<size_t>(sayso_message_of_cue, *this, listener.id, bytes, capacity);
    }
    SAYSO_CHECKED Result<size_t> message_of_lines_in_progress(Speaker listener, void *bytes,
                                                              size_t capacity) const noexcept {
        return value_of<size_t>(sayso_message_of_lines_in_progress, *this, listener.id, bytes, capacity);
    }
    SAYSO_CHECKED Result<sayso_received> receive(const void *bytes, size_t length) noexcept {
        return value_of<sayso_received>(sayso_message_receive, *this, bytes, length);
    }

    SAYSO_CHECKED Status save(Buffer &save) const noexcept { return sayso_save(*this, save.out()); }
    SAYSO_CHECKED Status snapshot(uint32_t leave_out, Snapshot &snapshot) const noexcept {
        return sayso_snapshot_create(*this, leave_out, snapshot.out());
    }
    SAYSO_CHECKED Status save_speaker(Speaker speaker, uint32_t leave_out, Buffer &save) const noexcept {
        return sayso_speaker_save(*this, speaker.id, leave_out, save.out());
    }
    // `save` is any container of bytes.
    template <class Bytes> SAYSO_CHECKED Status load(const Bytes &save, Buffer *lost = nullptr) noexcept {
        static_assert(sizeof *save.data() == 1, "a save is bytes");
        return sayso_load(*this, save.data(), save.size(), lost != nullptr ? lost->out() : nullptr);
    }
    template <class Bytes> SAYSO_CHECKED Result<Speaker> load_speaker(const Bytes &save) noexcept {
        static_assert(sizeof *save.data() == 1, "a save is bytes");
        return handle_of<Speaker>(sayso_speaker_load, save.data(), save.size());
    }

  private:
    // Calls a function whose last argument is the place for its result.
    template <class T, class Function, class... Arguments>
    static Result<T> value_of(Function function, Arguments &&...arguments) noexcept {
        T value{};
        const sayso_status status = function(arguments..., &value);
        return {status, value};
    }
    template <class H, class Function, class... Arguments>
    Result<H> handle_of(Function function, Arguments... arguments) noexcept {
        const auto raw = value_of<decltype(H::id)>(function, *this, arguments...);
        return {raw.status, H{raw.value}};
    }
    static const sayso_speaker *ids(Span<Speaker> speakers) noexcept {
        static_assert(sizeof(Speaker) == sizeof(sayso_speaker), "an array of them is read in place");
        return speakers.size() == 0 ? nullptr : &speakers.data()->id;
    }
};

} // namespace typed
} // namespace sayso

#undef SAYSO_CHECKED
#undef SAYSO_NODISCARD

#endif // SAYSO_HPP
