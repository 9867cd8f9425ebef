#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>Settings for a runtime, which start as the library's defaults. All this room is reserved up front.</summary>
    public sealed class RuntimeConfig
    {
        private sayso_config raw;

        /// <summary>The defaults: 64 speakers, timed lines, and unlimited earshot.</summary>
        public unsafe RuntimeConfig()
        {
            CheckVersion();
            var defaults = new sayso_config { size = (nuint)sizeof(sayso_config) };
            Check(sayso_config_default(&defaults));
            raw = defaults;
        }

        /// <summary>Where all chance comes from.</summary>
        public ulong Seed { get => raw.seed; set => raw.seed = value; }

        /// <summary>How long a timed line lasts if it does not say.</summary>
        public TimeSpan DefaultDuration { get => Time(raw.default_duration); set => raw.default_duration = Microseconds(value, nameof(DefaultDuration)); }

        /// <summary>How lines end.</summary>
        public LineEnds LineEnds { get => (LineEnds)raw.line_ends; set => raw.line_ends = (uint)value; }

        /// <summary>What a rule does that lacks room.</summary>
        public WhenFull WhenFull { get => (WhenFull)raw.when_full; set => raw.when_full = (uint)value; }

        /// <summary>How far a line carries, between speakers who have positions.</summary>
        public float Earshot { get => raw.earshot; set => raw.earshot = value; }

        /// <summary>Speakers at once, parked ones included.</summary>
        public int Speakers { get => (int)raw.speakers; set => raw.speakers = Unsigned(value, nameof(Speakers)); }

        /// <summary>Facts of each speaker.</summary>
        public int SpeakerFacts { get => (int)raw.speaker_facts; set => raw.speaker_facts = Unsigned(value, nameof(SpeakerFacts)); }

        /// <summary>Things that each speaker remembers.</summary>
        public int SpeakerMemory { get => (int)raw.speaker_memory; set => raw.speaker_memory = Unsigned(value, nameof(SpeakerMemory)); }

        /// <summary>Facts of the world.</summary>
        public int WorldFacts { get => (int)raw.world_facts; set => raw.world_facts = Unsigned(value, nameof(WorldFacts)); }

        /// <summary>Things that the world remembers.</summary>
        public int WorldMemory { get => (int)raw.world_memory; set => raw.world_memory = Unsigned(value, nameof(WorldMemory)); }

        /// <summary>Facts of each mounted database.</summary>
        public int RegionFacts { get => (int)raw.region_facts; set => raw.region_facts = Unsigned(value, nameof(RegionFacts)); }

        /// <summary>Keys, and also words, beyond those that databases bring.</summary>
        public int Names { get => (int)raw.names; set => raw.names = Unsigned(value, nameof(Names)); }

        /// <summary>Spent rules, cooldowns, lines said once, and names that listeners have learnt.</summary>
        public int Marks { get => (int)raw.marks; set => raw.marks = Unsigned(value, nameof(Marks)); }

        /// <summary>Lines used in their groups' current rounds.</summary>
        public int UsedLines { get => (int)raw.used_lines; set => raw.used_lines = Unsigned(value, nameof(UsedLines)); }

        /// <summary>Followups, waiting requests, stimuli and beats under way.</summary>
        public int Pending { get => (int)raw.pending; set => raw.pending = Unsigned(value, nameof(Pending)); }

        /// <summary>Facts that each of those carries.</summary>
        public int PendingFacts { get => (int)raw.pending_facts; set => raw.pending_facts = Unsigned(value, nameof(PendingFacts)); }

        /// <summary>Cues not yet polled.</summary>
        public int Cues { get => (int)raw.cues; set => raw.cues = Unsigned(value, nameof(Cues)); }

        /// <summary>Listeners of the cues not yet polled. At 0, the default, cues list none.</summary>
        public int Listeners { get => (int)raw.listeners; set => raw.listeners = Unsigned(value, nameof(Listeners)); }

        /// <summary>Conversations at once.</summary>
        public int Conversations { get => (int)raw.conversations; set => raw.conversations = Unsigned(value, nameof(Conversations)); }

        /// <summary>Members of each conversation.</summary>
        public int Members { get => (int)raw.members; set => raw.members = Unsigned(value, nameof(Members)); }

        internal sayso_config Raw => raw;
    }
}
