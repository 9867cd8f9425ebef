#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Facts, memory and bare matches.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>Sets all of the facts, or none. They last until changed, and a missing value removes its key.</summary>
        public void SetFacts(Owner owner, ReadOnlySpan<Fact> facts)
        {
            fixed (Fact* first = facts)
            {
                Check(sayso_facts_set(Raw, owner.Raw, (sayso_fact*)first, (nuint)facts.Length));
            }
        }

        /// <summary>Sets one fact.</summary>
        public void SetFact(Owner owner, FactKey key, FactValue value) => SetFacts(owner, stackalloc[] { new Fact(key, value) });

        /// <summary>Removes all of an owner's facts.</summary>
        public void ClearFacts(Owner owner) => Check(sayso_facts_clear(Raw, owner.Raw));

        /// <summary>Lists an owner's facts.</summary>
        public int GetFacts(Owner owner, Span<Fact> facts)
        {
            nuint count;
            fixed (Fact* first = facts)
            {
                return CheckList(sayso_facts_list(Raw, owner.Raw, (sayso_fact*)first, (nuint)facts.Length, &count), count);
            }
        }

        /// <summary>Writes to memory, for so long or for good. A missing value forgets the key.</summary>
        public void SetMemory(Owner owner, FactKey key, FactValue value, TimeSpan? expiresAfter = null) =>
            Check(sayso_memory_set(Raw, owner.Raw, new Fact(key, value).Raw, MicrosecondsOrNever(expiresAfter, nameof(expiresAfter))));

        /// <summary>Gives what is remembered: missing if it is unwritten or expired, whatever its default.</summary>
        public FactValue GetMemory(Owner owner, FactKey key)
        {
            sayso_value value;
            Check(sayso_memory_get(Raw, owner.Raw, key.Id, &value));
            return new(value);
        }

        /// <summary>As <see cref="SetMemory"/>, for what a script calls <c>trust for from</c>.</summary>
        public void SetMemoryFor(Owner owner, FactValue index, FactKey key, FactValue value, TimeSpan? expiresAfter = null) =>
            Check(sayso_memory_set_for(Raw, owner.Raw, index.Raw, new Fact(key, value).Raw, MicrosecondsOrNever(expiresAfter, nameof(expiresAfter))));

        /// <summary>As <see cref="GetMemory"/>, for one index.</summary>
        public FactValue GetMemoryFor(Owner owner, FactValue index, FactKey key)
        {
            sayso_value value;
            Check(sayso_memory_get_for(Raw, owner.Raw, index.Raw, key.Id, &value));
            return new(value);
        }

        /// <summary>
        /// A bare match, which spends nothing and adds no facts. It lists the rules that have the best score,
        /// which is in thousandths. The concept and the speaker may be none.
        /// </summary>
        public int Match(Speaker speaker, Concept concept, ReadOnlySpan<Fact> facts, Span<Rule> ties, out long score)
        {
            sayso_best best = default;
            fixed (Fact* first = facts)
            fixed (Rule* rules = ties)
            {
                var query = Query(speaker, concept, first, facts.Length);
                int count = CheckList(sayso_match(Raw, &query, (ulong*)rules, (nuint)ties.Length, &best), best.count);
                score = best.score;
                return count;
            }
        }

        /// <summary>Gives a rule's name.</summary>
        public string GetName(Rule rule)
        {
            var info = new sayso_rule_info { size = (nuint)sizeof(sayso_rule_info) };
            return Name(sayso_rule_describe(Raw, rule.Id, &info), info.name);
        }

        private static sayso_query Query(Speaker speaker, Concept concept, Fact* facts, int count) => new()
        {
            size = (nuint)sizeof(sayso_query),
            concept_id = concept.Id,
            speaker = speaker.Id,
            facts = (sayso_fact*)facts,
            fact_count = (nuint)count,
        };
    }
}
