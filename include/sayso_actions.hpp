// Actions as C++11 classes, with no exceptions, RTTI or allocation. sayso.h documents every call.
//
//   struct Chase : sayso::actions::Action {
//       static const char *name() { return "Chase"; }
//       explicit Chase(uint64_t whom) : thief(whom) {}
//       Transition update(const Context &context) { return context.age() > limit ? done("gave up") : carry_on(); }
//       uint64_t thief;
//   };
//
// A class hides the members of Action that it needs. Nothing is virtual, since its bytes are saved.
#ifndef SAYSO_ACTIONS_HPP
#define SAYSO_ACTIONS_HPP

#include "sayso.hpp"

namespace sayso {
namespace actions {

using Event = sayso_action_event;
using Query = sayso_request;

inline sayso_actions_config default_config() noexcept {
    auto config = make<sayso_actions_config>();
    sayso_actions_config_default(&config);
    return config;
}

namespace detail {

template <class T> constexpr size_t state_size() noexcept {
    static_assert(std::is_trivially_copyable<T>::value, "an action is plain data, with nothing virtual");
    static_assert(sizeof(T) <= SAYSO_MAX_ACTION_BYTES, "an action has at most SAYSO_MAX_ACTION_BYTES");
    static_assert(alignof(T) <= alignof(uint64_t), "an action is aligned no more than a uint64_t");
    return std::is_empty<T>::value ? 0 : sizeof(T);
}

} // namespace detail

// An action that has yet to start, or none. Any class of action converts to it.
struct Next {
    Next() noexcept : raw() {}
    template <class T, class = decltype(T::name())> Next(T action) noexcept {
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(&action);
#endif
#endif
        raw = sayso_action_make(T::name(), &action, detail::state_size<T>());
    }

    sayso_action raw;
};

struct Transition {
    // As responses to an event.
    Transition important() const noexcept { return at(SAYSO_RESPONSE_IMPORTANT); }
    Transition critical() const noexcept { return at(SAYSO_RESPONSE_CRITICAL); }
    Transition at(uint32_t priority) const noexcept {
        Transition copy = *this;
        copy.raw.priority = priority;
        return copy;
    }

    sayso_transition raw;
};

// The answer to a query, or none.
struct Answer {
    Answer() noexcept : value(sayso_fact_missing(0).value) {}
    explicit Answer(sayso_value given) noexcept : value(given) {}
    static Answer number(float given) noexcept { return Answer(sayso_fact_number(0, given).value); }
    static Answer yes() noexcept { return number(1); }
    static Answer no() noexcept { return number(0); }

    bool is_given() const noexcept { return !sayso_value_is_missing(value); }
    bool is_yes() const noexcept { return sayso_value_number(value, 0) != 0; }

    sayso_value value;
};

// A speaker, with the calls on its behaviours. It owns nothing.
class Actor {
  public:
    Actor(sayso_runtime *runtime, sayso_speaker speaker) noexcept : runtime_(runtime), speaker_(speaker) {}

    sayso_runtime *runtime() const noexcept { return runtime_; }
    sayso_speaker speaker() const noexcept { return speaker_; }

    sayso_status add(const char *behaviour, const Next &first) const noexcept {
        return sayso_actor_add(runtime_, speaker_, behaviour, first.raw);
    }
    sayso_status remove() const noexcept { return sayso_actor_remove(runtime_, speaker_); }
    sayso_status send(sayso_word name, uint64_t subject = 0, Span<sayso_fact> facts = {}) const noexcept {
        const Event event = {name, subject, facts.data(), facts.size()};
        return sayso_actor_send(runtime_, speaker_, &event);
    }
    // There is no answer on an error either.
    Answer ask(sayso_word concept_id, Span<sayso_fact> facts = {}) const noexcept {
        return ask_with(sayso_actor_ask, concept_id, facts);
    }
    Answer ask_rules(sayso_word concept_id, Span<sayso_fact> facts = {}) const noexcept {
        return ask_with(sayso_rules_ask, concept_id, facts);
    }
    sayso_status say(sayso_word concept_id, Span<sayso_fact> facts = {}) const noexcept {
        const sayso_request request = {speaker_, concept_id, facts.data(), facts.size()};
        return sayso_raise(runtime_, &request, nullptr);
    }

  private:
    Answer ask_with(decltype(sayso_actor_ask) *function, sayso_word concept_id, Span<sayso_fact> facts) const noexcept {
        const Query query = {speaker_, concept_id, facts.data(), facts.size()};
        sayso_query_answer answer{};
        return function(runtime_, &query, &answer) == SAYSO_OK ? Answer(answer.value) : Answer();
    }

    sayso_runtime *runtime_;
    sayso_speaker speaker_;
};

// The actor whose action is called, until that returns.
class Context : public Actor {
  public:
    explicit Context(const sayso_action_context *raw) noexcept : Actor(raw->runtime, raw->speaker), raw_(raw) {}

    uint64_t id() const noexcept { return raw_->id; }
    sayso_time elapsed() const noexcept { return raw_->elapsed; }
    sayso_time age() const noexcept { return raw_->age; }
    // What the class was registered with.
    template <class T> T &user() const noexcept { return *static_cast<T *>(raw_->user); }

  private:
    const sayso_action_context *raw_;
};

// The base of each class of action, which adds `static const char *name()`.
struct Action {
    using Answer = actions::Answer;
    using Context = actions::Context;
    using Event = actions::Event;
    using Next = actions::Next;
    using Query = actions::Query;
    using Transition = actions::Transition;

    static Transition carry_on() noexcept { return {sayso_action_continue()}; }
    static Transition sustain() noexcept { return {sayso_action_sustain()}; }
    static Transition done(const char *reason) noexcept { return {sayso_action_done(reason)}; }
    static Transition change_to(const Next &next, const char *reason) noexcept {
        return {sayso_action_change_to(next.raw, reason)};
    }
    static Transition suspend_for(const Next &next, const char *reason) noexcept {
        return {sayso_action_suspend_for(next.raw, reason)};
    }

    static uint32_t version() noexcept { return 0; }
    static Next child(const Context &) noexcept { return {}; }
    static Transition start(const Context &) noexcept { return carry_on(); }
    static Transition update(const Context &) noexcept { return carry_on(); }
    static Transition suspend(const Context &) noexcept { return carry_on(); }
    static Transition resume(const Context &) noexcept { return carry_on(); }
    static void end(const Context &) noexcept {}
    static Transition on_event(const Context &, const Event &) noexcept { return carry_on(); }
    static Answer answer(const Context &, const Query &) noexcept { return {}; }
};

// Registers one class or several, and stops at the first that is refused.
template <class T> sayso_status register_classes(sayso_runtime *runtime, void *user = nullptr) noexcept {
    using Raw = const sayso_action_context *;
    auto it = make<sayso_action_class>();
    it.name = T::name();
    it.state_size = detail::state_size<T>();
    it.version = T::version();
    it.user = user;
    it.child = [](Raw c) noexcept { return Next(static_cast<const T *>(c->state)->child(Context(c))).raw; };
    it.start = [](Raw c) noexcept { return static_cast<T *>(c->state)->start(Context(c)).raw; };
    it.update = [](Raw c) noexcept { return static_cast<T *>(c->state)->update(Context(c)).raw; };
    it.suspend = [](Raw c) noexcept { return static_cast<T *>(c->state)->suspend(Context(c)).raw; };
    it.resume = [](Raw c) noexcept { return static_cast<T *>(c->state)->resume(Context(c)).raw; };
    it.end = [](Raw c) noexcept { static_cast<T *>(c->state)->end(Context(c)); };
    it.on_event = [](Raw c, const Event *event) noexcept {
        return static_cast<T *>(c->state)->on_event(Context(c), *event).raw;
    };
    it.answer = [](Raw c, const Query *query, sayso_value *value) noexcept {
        const Answer answer = static_cast<const T *>(c->state)->answer(Context(c), *query);
        *value = answer.value;
        return answer.is_given();
    };
    return sayso_action_register(runtime, &it);
}

template <class First, class Second, class... Rest>
sayso_status register_classes(sayso_runtime *runtime, void *user = nullptr) noexcept {
    const sayso_status status = register_classes<First>(runtime, user);
    return status != SAYSO_OK ? status : register_classes<Second, Rest...>(runtime, user);
}

} // namespace actions
} // namespace sayso

#endif // SAYSO_ACTIONS_HPP
