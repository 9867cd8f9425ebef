#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>Answers a script's <c>test</c>. Null is no answer: the rule fails, with a notice.</summary>
    public delegate bool? TestCallback(Word name, Moment moment);

    /// <summary>Says whether the listener hears the speaker, given their lasting ids. Null leaves it to places and positions.</summary>
    public delegate bool? EarshotCallback(ulong speakerId, ulong listenerId);

    /// <summary>Hears of what went amiss. The message lasts until it returns.</summary>
    public delegate void NoticeCallback(NoticeKind kind, ReadOnlySpan<char> message);

    /// <summary>Sees a query, before its outcome changes anything.</summary>
    public delegate void TraceCallback(Moment moment, Outcome outcome);

    /// <summary>
    /// The game's side of a runtime. The callbacks run inside its calls, and must make none on it. If one
    /// throws, it counts as giving no answer, and the call throws that exception once it has done its work.
    /// </summary>
    public sealed class Host
    {
        /// <summary>It is asked about a rule that passes everything else.</summary>
        public TestCallback? Test { get; set; }

        /// <summary>It is asked about every speaker.</summary>
        public EarshotCallback? InEarshot { get; set; }

        /// <summary>In place of that. It is asked only about those in the speaker's place and within earshot.</summary>
        public EarshotCallback? InEarshotNearby { get; set; }

        /// <summary>If this is null, <see cref="Hooks.Log"/> gets the notices.</summary>
        public NoticeCallback? Notice { get; set; }

        /// <summary>While <see cref="SaysoRuntime.SetTracing"/> is on, it sees each query, followups included.</summary>
        public TraceCallback? Trace { get; set; }

        internal Host Copy() => (Host)MemberwiseClone();
    }

    /// <summary>A query at the moment it is made. It lasts until its callback returns.</summary>
    public readonly unsafe ref struct Moment
    {
        private readonly sayso_moment* raw;

        internal Moment(IntPtr raw) => this.raw = (sayso_moment*)raw;

        /// <summary>The concept.</summary>
        public Concept Concept => new(Describe().concept_id);

        /// <summary>Who is asked.</summary>
        public Speaker Speaker => new(Describe().speaker);

        /// <summary>Their lasting id.</summary>
        public ulong SpeakerId => Describe().speaker_id;

        /// <summary>The runtime's clock.</summary>
        public TimeSpan Time => Native.Time(Describe().time);

        /// <summary>Gives a key's value in the first layer that has it.</summary>
        public FactValue GetFact(FactKey key)
        {
            sayso_value value;
            Check(sayso_moment_fact(raw, key.Id, &value));
            return new(value);
        }

        /// <summary>As <see cref="SaysoRuntime.GetName(Word)"/>.</summary>
        public string GetName(Word word)
        {
            byte* name;
            Check(sayso_moment_word_name(raw, word.Id, &name));
            return Utf8.Name(name);
        }

        /// <summary>As <see cref="SaysoRuntime.GetName(Concept)"/>.</summary>
        public string GetName(Concept concept) => GetName(new Word(concept.Id));

        /// <summary>Says why the query gets its answer. Only <see cref="Host.Trace"/> may ask.</summary>
        public string Explain(int misses = 5)
        {
            sayso_buffer text = default;
            return TakeText(sayso_moment_explain(raw, null, Unsigned(misses, nameof(misses)), &text), &text);
        }

        /// <summary>Gives a line for every fact of every layer.</summary>
        public string DumpFacts()
        {
            sayso_buffer text = default;
            return TakeText(sayso_moment_dump_facts(raw, &text), &text);
        }

        private sayso_moment_info Describe()
        {
            var info = new sayso_moment_info { size = (nuint)sizeof(sayso_moment_info) };
            Check(sayso_moment_describe(raw, &info));
            return info;
        }
    }
}
