// Group behaviours in C++11, on the terms of sayso.hpp. sayso.h documents every call.
#ifndef SAYSO_STAGE_HPP
#define SAYSO_STAGE_HPP

#include "sayso.hpp"

namespace sayso {

// A strategy that is under way. It owns nothing, and `id` stays good through a save and a load.
struct Performance {
    sayso_performance id;
};

// A runtime's stage, which the runtime owns.
class Stage {
  public:
    explicit Stage(sayso_runtime *runtime) noexcept : runtime_(runtime) {}

    sayso_status start(const sayso_stage_config *config = nullptr) const noexcept {
        return sayso_stage_start(runtime_, config);
    }
    sayso_status update() const noexcept { return sayso_stage_update(runtime_); }
    // False when there are no more.
    bool poll(sayso_stage_cue &cue) const noexcept {
        cue = make<sayso_stage_cue>();
        return sayso_stage_poll(runtime_, &cue) == SAYSO_OK;
    }
    // False if the action has no such field. The name must be spelled as in the script.
    bool field(const sayso_stage_cue &cue, const char *name, sayso_field &found) const noexcept {
        sayso_field fields[16];
        size_t count = 0;
        const bool is_listed = sayso_stage_cue_payload(runtime_, &cue, fields, 16, &count) == SAYSO_OK;
        for (size_t i = 0; is_listed && i < count; i++) {
            if (strcmp(fields[i].name, name) == 0) {
                found = fields[i];
                return true;
            }
        }
        return false;
    }
    sayso_status end_action(uint64_t ticket) const noexcept {
        return sayso_stage_end_action(runtime_, ticket);
    }
    sayso_status leave(sayso_speaker speaker) const noexcept {
        return sayso_stage_leave(runtime_, speaker);
    }

    sayso_status perform(const char *strategy, Span<sayso_speaker> cast, Performance &begun) const noexcept {
        return sayso_performance_start(runtime_, strategy, cast.data(), cast.size(), &begun.id);
    }
    sayso_status event(Performance performance, sayso_word concept_id, Span<sayso_fact> facts = {},
                       uint32_t *outcome = nullptr) const noexcept {
        return sayso_performance_event(runtime_, performance.id, concept_id, facts.data(), facts.size(), outcome);
    }
    sayso_status stop(Performance performance) const noexcept {
        return sayso_performance_stop(runtime_, performance.id);
    }

  private:
    sayso_runtime *runtime_;
};

} // namespace sayso

#endif // SAYSO_STAGE_HPP
