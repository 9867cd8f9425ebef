#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Raising concepts, letting time pass, and reporting on lines.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>Whether nobody is busy, and nothing is waiting to be said.</summary>
        public bool IsIdle
        {
            get
            {
                byte idle;
                Check(sayso_runtime_is_idle(Raw, &idle));
                return idle != 0;
            }
        }

        /// <summary>Raises a concept on a speaker, with the facts of the event, and speaks the answer.</summary>
        public Outcome Raise(Speaker speaker, Concept concept, ReadOnlySpan<Fact> facts = default)
        {
            sayso_outcome outcome;
            fixed (Fact* first = facts)
            {
                var request = Request(speaker, concept, first, facts.Length);
                Check(sayso_raise(Raw, &request, &outcome));
            }
            return new(outcome);
        }

        /// <summary>Raises a concept with one fact.</summary>
        public Outcome Raise(Speaker speaker, Concept concept, Fact fact) => Raise(speaker, concept, stackalloc[] { fact });

        /// <summary>Lets these speakers, and nobody else, notice something. The concept is raised on each after its own delay.</summary>
        public void Stimulate(ReadOnlySpan<Speaker> perceivers, Concept concept, ReadOnlySpan<Fact> facts = default)
        {
            fixed (Fact* first = facts)
            fixed (Speaker* who = perceivers)
            {
                Check(sayso_stimulate(Raw, concept.Id, (sayso_fact*)first, (nuint)facts.Length, (ulong*)who, (nuint)perceivers.Length));
            }
        }

        /// <summary>Lets time pass, to the nearest microsecond. Then <see cref="Poll"/>.</summary>
        /// <returns>
        /// False if a capacity ran out. For cues that loses nothing, and the next call catches up. For any
        /// other, a line goes unsaid, with a notice.
        /// </returns>
        public bool Advance(TimeSpan elapsed) => HadRoom(sayso_advance(Raw, Microseconds(elapsed, nameof(elapsed))));

        /// <summary>The same for an engine's delta time, which Mono's <c>TimeSpan.FromSeconds</c> would round to milliseconds.</summary>
        public bool Advance(double seconds)
        {
            if (!(seconds >= 0 && seconds < TimeSpan.MaxValue.TotalSeconds))
            {
                throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "It must be a time that is not negative.");
            }
            return HadRoom(sayso_advance(Raw, (ulong)Math.Round(seconds * SAYSO_SECOND)));
        }

        /// <summary>Reports that a line's audio has ended. Like the other reports, it is false if the line is already over.</summary>
        public bool EndLine(Ticket ticket) => Report(sayso_line_end(Raw, ticket.Id));

        /// <summary>Cuts a line off, and cancels its followups.</summary>
        public bool CutLine(Ticket ticket) => Report(sayso_line_cut(Raw, ticket.Id));

        /// <summary>Reports that a line could not be played.</summary>
        public bool FailLine(Ticket ticket) => Report(sayso_line_fail(Raw, ticket.Id));

        /// <summary>Says how long a line lasts from its start. It will end by itself then.</summary>
        public bool SetLineDuration(Ticket ticket, TimeSpan duration) =>
            Report(sayso_line_set_duration(Raw, ticket.Id, Microseconds(duration, nameof(duration))));

        /// <summary>Moves a beat's point of no return to a share of the way through the line, from 0 to 1.</summary>
        public bool MovePointOfNoReturn(Ticket ticket, float share) => Report(sayso_line_move_point_of_no_return(Raw, ticket.Id, share));

        /// <summary>Reports that a line's audio has reached its beat's point of no return.</summary>
        public bool ReportPointOfNoReturn(Ticket ticket) => Report(sayso_line_report_point_of_no_return(Raw, ticket.Id));

        /// <summary>Limits how many lines play at once. Null goes back to what the scripts say.</summary>
        public void SetVoiceLimit(int? limit) => Check(sayso_voices_set_limit(Raw, Voices(limit)));

        /// <summary>The same for the lines that answer one concept.</summary>
        public void SetVoiceLimit(Concept concept, int? limit) => Check(sayso_voices_set_limit_concept(Raw, concept.Id, Voices(limit)));

        /// <summary>The same for the lines that a listener speaks or hears.</summary>
        public void SetVoiceLimit(Speaker listener, int? limit) => Check(sayso_voices_set_limit_around(Raw, listener.Id, Voices(limit)));

        /// <summary>For calls that go on without room. An exception would skip the polling that makes some, frame after frame.</summary>
        internal bool HadRoom(int status) => Check(status == SAYSO_ERROR_FULL ? SAYSO_NONE : status);

        private static uint Voices(int? limit) => limit is { } given ? Unsigned(given, nameof(limit)) : SAYSO_VOICES_AS_WRITTEN;

        private static sayso_request Request(Speaker speaker, Concept concept, Fact* facts, int count) =>
            new() { speaker = speaker.Id, concept_id = concept.Id, facts = (sayso_fact*)facts, fact_count = (nuint)count };

        /// <summary>Audio often ends just after its line was cut off, which is no mistake.</summary>
        private bool Report(int status) => Check(status == SAYSO_ERROR_STALE ? SAYSO_NONE : status);
    }
}
