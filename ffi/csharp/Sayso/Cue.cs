#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>News of a line. It may be kept. Its texts come from the runtime, which has its listeners and the
    /// values of a <c>fill</c> line only while it is the last polled or still in progress.</summary>
    public readonly struct Cue
    {
        // Its strings may dangle, so they are never read.
        internal readonly sayso_cue Raw;

        internal Cue(in sayso_cue raw) => Raw = raw;

        internal sayso_cue Given => Raw.size != 0 ? Raw : throw new ArgumentException("The cue is not set. Get it from Poll.");

        /// <summary>Whether the line was chosen, started or stopped.</summary>
        public CueKind Kind => (CueKind)Raw.kind;

        /// <summary>Why it stopped, if it has.</summary>
        public StopReason? StopReason => Raw.stop_reason == 0 ? null : (StopReason)Raw.stop_reason;

        /// <summary>When it happened, by the runtime's clock.</summary>
        public TimeSpan Time => Native.Time(Raw.time);

        /// <summary>What to give <see cref="SaysoRuntime.EndLine"/> and the like.</summary>
        public Ticket Ticket => new(Raw.ticket);

        /// <summary>Who speaks. It is stale if the speaker has been removed.</summary>
        public Speaker Speaker => new(Raw.speaker);

        /// <summary>The speaker's lasting id.</summary>
        public ulong SpeakerId => Raw.speaker_id;

        /// <summary>The name that the speaker was added with.</summary>
        public Word SpeakerName => new(Raw.speaker_name);

        /// <summary>The concept that the line answers.</summary>
        public Concept Concept => new(Raw.concept_id);

        /// <summary>The id of the rule that won, the same in every build and on every machine.</summary>
        public ulong RuleId => Raw.rule_id;

        /// <summary>The line's id, likewise.</summary>
        public ulong LineId => Raw.line_id;

        /// <summary>How long the line lasts, if it says.</summary>
        public TimeSpan? Duration => TimeOrNull(Raw.duration);

        /// <summary>The line's priority.</summary>
        public int Priority => Raw.priority;

        /// <inheritdoc/>
        public override string ToString() => $"{Kind} {Ticket} of speaker {SpeakerId} at {Time}";
    }

    /// <summary>What came of raising a concept.</summary>
    public readonly struct Outcome
    {
        private readonly sayso_outcome raw;

        internal Outcome(sayso_outcome raw) => this.raw = raw;

        /// <summary>Whether a line was chosen.</summary>
        public OutcomeKind Kind => (OutcomeKind)raw.kind;

        /// <summary>The line's ticket, if it was spoken.</summary>
        public Ticket Ticket => new(raw.ticket);

        /// <inheritdoc/>
        public override string ToString() => Kind.ToString();
    }

    /// <summary>One field of a line's payload.</summary>
    public readonly struct PayloadField
    {
        internal unsafe PayloadField(sayso_field raw) =>
            (Name, Text, Value) = (Utf8.Name(raw.name), raw.text == null ? null : Utf8.Name(raw.text), new(raw.value));

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its text, or null if it holds a value.</summary>
        public string? Text { get; }

        /// <summary>A number, or a fact's value when the line was chosen. Missing if it holds text.</summary>
        public FactValue Value { get; }
    }

    /// <summary>Someone who hears a line.</summary>
    public readonly struct Listener
    {
        internal unsafe Listener(sayso_listener raw) =>
            (Speaker, SpeakerId, KnowsAs) = (new(raw.speaker), raw.speaker_id, Utf8.Name(raw.knows_as));

        /// <summary>Who hears it.</summary>
        public Speaker Speaker { get; }

        /// <summary>Their lasting id.</summary>
        public ulong SpeakerId { get; }

        /// <summary>What they call the one who speaks it, for subtitles.</summary>
        public string KnowsAs { get; }
    }
}
