#nullable enable
using System;
using System.Collections.Generic;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>One part of what <see cref="SaysoRuntime.ExplainLog"/> says. The manual lists the codes, with what the rest holds for each.</summary>
    public readonly struct Reason
    {
        internal unsafe Reason(sayso_reason raw) =>
            (Code, Subject, Detail, Time) = (Utf8.Name(raw.code), Utf8.Decode(raw.subject), Utf8.Decode(raw.detail), TimeOrNull(raw.time));

        /// <summary>A stable name, such as "cooling-down". Later releases may add more.</summary>
        public string Code { get; }

        /// <summary>The rule, line, speaker, test or key that it is about, or "".</summary>
        public string Subject { get; }

        /// <summary>A second name or a value, or "".</summary>
        public string Detail { get; }

        /// <summary>Its time, if it has one.</summary>
        public TimeSpan? Time { get; }
    }

    // Explanations, as text for an in-game console.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>
        /// Replays a log, and says how a rule or a line fared when its concept was last raised; or gives null if
        /// there is none of that name. The databases are those that the log mounts. Any thread may call it.
        /// The same answer is added to <paramref name="reasons"/> as data.
        /// </summary>
        public static string? ExplainLog(ReadOnlySpan<byte> log, ReadOnlySpan<Database> databases, string name, ICollection<Reason>? reasons = null)
        {
            var kept = databases.ToArray();
            var handles = Array.ConvertAll(kept, it => it?.Handle ?? throw new ArgumentNullException(nameof(databases)));
            sayso_why* why = null;
            try
            {
                fixed (IntPtr* opened = handles)
                fixed (byte* first = log, subject = Utf8.Encode(name, nameof(name)))
                {
                    if (!Native.Check(sayso_log_why(first, (nuint)log.Length, (sayso_database**)opened, (nuint)kept.Length, subject, &why)))
                    {
                        return null;
                    }
                }
                var reason = new sayso_reason { size = (nuint)sizeof(sayso_reason) };
                for (nuint index = 0; reasons != null && Native.Check(sayso_why_reason(why, index, &reason)); index++)
                {
                    reasons.Add(new Reason(reason));
                }
                byte* text = null;
                Native.Check(sayso_why_text(why, &text));
                return Utf8.Decode(text);
            }
            finally
            {
                sayso_why_destroy(why);
                GC.KeepAlive(kept);
            }
        }

        /// <summary>Says why raising this next would get its answer: the winner, the other matches, the nearest misses and the facts.</summary>
        public string Explain(Speaker speaker, Concept concept, ReadOnlySpan<Fact> facts = default, int misses = 5) =>
            Explain(default, speaker, concept, facts, misses)!;

        /// <summary>The same with one fact.</summary>
        public string Explain(Speaker speaker, Concept concept, Fact fact, int misses = 5) => Explain(speaker, concept, stackalloc[] { fact }, misses);

        /// <summary>Says how the rules of one name would fare, or gives null if there are none.</summary>
        public string? ExplainRule(string rule, Speaker speaker, Concept concept, ReadOnlySpan<Fact> facts = default) =>
            Explain(Utf8.Encode(rule, nameof(rule)), speaker, concept, facts, 0);

        /// <summary>The same with one fact.</summary>
        public string? ExplainRule(string rule, Speaker speaker, Concept concept, Fact fact) => ExplainRule(rule, speaker, concept, stackalloc[] { fact });

        /// <summary>Gives a line for every fact that a speaker knows, with where it came from.</summary>
        public string DumpFacts(Speaker speaker)
        {
            var query = Query(speaker, default, null, 0);
            sayso_buffer text = default;
            return TakeText(Kept(sayso_query_dump_facts(Raw, &query, &text)), &text);
        }

        private string? Explain(Span<byte> rule, Speaker speaker, Concept concept, ReadOnlySpan<Fact> facts, int misses)
        {
            sayso_buffer text = default;
            fixed (byte* name = rule)
            fixed (Fact* first = facts)
            {
                var request = Request(speaker, concept, first, facts.Length);
                return TakeTextOrNull(Kept(sayso_request_explain(Raw, &request, name, Unsigned(misses, nameof(misses)), &text)), &text);
            }
        }
    }
}
