#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Explanations, as text for an in-game console.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>
        /// Replays a log, and says how a rule or a line fared when its concept was last raised; or gives null if
        /// there is none of that name. The databases are those that the log mounts. Any thread may call it.
        /// </summary>
        public static string? ExplainLog(ReadOnlySpan<byte> log, ReadOnlySpan<Database> databases, string name)
        {
            var kept = databases.ToArray();
            var handles = Array.ConvertAll(kept, it => it?.Handle ?? throw new ArgumentNullException(nameof(databases)));
            sayso_why* why = null;
            try
            {
                fixed (IntPtr* opened = handles)
                fixed (byte* first = log, subject = Utf8.Encode(name, nameof(name)))
                {
                    byte* text = null;
                    return Native.Check(sayso_log_why(first, (nuint)log.Length, (sayso_database**)opened, (nuint)kept.Length, subject, &why))
                        && Native.Check(sayso_why_text(why, &text)) ? Utf8.Decode(text) : null;
                }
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
