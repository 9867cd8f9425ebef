#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>A quest, and how it stood when it was asked for.</summary>
    public readonly struct Quest
    {
        internal unsafe Quest(sayso_quest raw) =>
            (Name, Title, Parent, Status) = (Utf8.Name(raw.name), Utf8.Name(raw.title), Utf8.Name(raw.parent), (QuestStatus)raw.status);

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>What the player sees it called, or "".</summary>
        public string Title { get; }

        /// <summary>The name of the quest that it is a subquest of, or "".</summary>
        public string Parent { get; }

        /// <summary>How it stands.</summary>
        public QuestStatus Status { get; }
    }

    /// <summary>How a point stands; or in a list of changes, how a quest or a point has come to.</summary>
    public readonly struct QuestPoint
    {
        internal unsafe QuestPoint(sayso_point raw)
        {
            (Quest, Name, Subquest) = (Utf8.Name(raw.quest), Utf8.Name(raw.name), Utf8.Name(raw.subquest));
            (Status, Count, Times) = ((QuestStatus)raw.status, (int)raw.count, (int)raw.times);
        }

        /// <summary>The quest's name.</summary>
        public string Quest { get; }

        /// <summary>The point's name. It is "" in a change to the whole quest.</summary>
        public string Name { get; }

        /// <summary>The name of its subquest, or "".</summary>
        public string Subquest { get; }

        /// <summary>How it stands.</summary>
        public QuestStatus Status { get; }

        /// <summary>How many of its encounters have counted towards success.</summary>
        public int Count { get; }

        /// <summary>How many it takes.</summary>
        public int Times { get; }
    }

    /// <summary>Something that the player's journal says.</summary>
    public readonly struct JournalEntry
    {
        internal unsafe JournalEntry(sayso_journal_entry raw)
        {
            (Id, Time, Status) = (raw.id, Native.Time(raw.time), (QuestStatus)raw.status);
            (Name, Text, Quest, Point) = (Utf8.Name(raw.name), Utf8.Name(raw.text), Utf8.Name(raw.quest), Utf8.Name(raw.point));
        }

        /// <summary>Its id, the same in every build and on every machine.</summary>
        public ulong Id { get; }

        /// <summary>When it was written.</summary>
        public TimeSpan Time { get; }

        /// <summary>Its id as written.</summary>
        public string Name { get; }

        /// <summary>Its words.</summary>
        public string Text { get; }

        /// <summary>The quest's name.</summary>
        public string Quest { get; }

        /// <summary>The point's name, or "" if it tells of the whole quest.</summary>
        public string Point { get; }

        /// <summary>Whether it tells of success or failure.</summary>
        public QuestStatus Status { get; }
    }

    /// <summary>A runtime's quests. Call <see cref="Sync"/> first.</summary>
    public sealed unsafe class Story
    {
        private readonly SaysoRuntime runtime;

        internal Story(SaysoRuntime runtime) => this.runtime = runtime;

        /// <summary>Starts the quests of the mounted databases, which saves then hold. Called again, it catches up with mounts.</summary>
        public void Sync() => runtime.Check(sayso_story_sync(runtime.Raw));

        /// <summary>Shows every quest something that has happened, and who did it, if anyone.</summary>
        /// <returns>False if a capacity ran out for a write or a line. The quests have still changed.</returns>
        public bool Event(Concept concept, ReadOnlySpan<Fact> facts = default, Speaker cause = default)
        {
            fixed (Fact* first = facts)
            {
                return runtime.HadRoom(sayso_story_event(runtime.Raw, concept.Id, (sayso_fact*)first, (nuint)facts.Length, cause.Id));
            }
        }

        /// <summary>The same with one fact.</summary>
        public bool Event(Concept concept, Fact fact, Speaker cause = default) => Event(concept, stackalloc[] { fact }, cause);

        /// <summary>Brings the director up to the runtime's clock. Then carry out <see cref="Director.GetSpawns"/>.</summary>
        /// <returns>False if a capacity ran out for a fact or a line. The spawns still stand.</returns>
        public bool Update() => runtime.HadRoom(sayso_story_update(runtime.Raw));

        /// <summary>Lists what the last event, update or sync changed in the quests, in order.</summary>
        public int GetChanges(Span<QuestPoint> changes)
        {
            var room = Scratch.Take<sayso_point>(changes.Length);
            nuint count;
            fixed (sayso_point* first = room)
            {
                int total = CheckList(sayso_story_changes(runtime.Raw, first, (nuint)room.Length, &count), count);
                return runtime.Keeping(Scratch.Convert(room, total, changes, static it => new(it)));
            }
        }

        /// <summary>Lists the journal, oldest first.</summary>
        public int GetJournal(Span<JournalEntry> entries)
        {
            var room = Scratch.Take<sayso_journal_entry>(entries.Length);
            nuint count;
            fixed (sayso_journal_entry* first = room)
            {
                int total = CheckList(sayso_story_journal(runtime.Raw, first, (nuint)room.Length, &count), count);
                return runtime.Keeping(Scratch.Convert(room, total, entries, static it => new(it)));
            }
        }

        /// <summary>Lists the mounted quests, subquests included.</summary>
        public int GetQuests(Span<Quest> quests)
        {
            var room = Scratch.Take<sayso_quest>(quests.Length);
            nuint count;
            fixed (sayso_quest* first = room)
            {
                int total = CheckList(sayso_quest_list(runtime.Raw, first, (nuint)room.Length, &count), count);
                return runtime.Keeping(Scratch.Convert(room, total, quests, static it => new(it)));
            }
        }

        /// <summary>Finds the mounted quest of a name.</summary>
        public bool TryFindQuest(string name, out Quest quest)
        {
            sayso_quest raw;
            fixed (byte* text = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]))
            {
                bool found = Check(sayso_quest_find(runtime.Raw, text, &raw));
                quest = runtime.Keeping(found ? new Quest(raw) : default);
                return found;
            }
        }

        /// <summary>Lists a quest's points, each later than those it is after. A quest that is not mounted has none.</summary>
        public int GetPoints(string quest, Span<QuestPoint> points)
        {
            var room = Scratch.Take<sayso_point>(points.Length);
            nuint count = 0;
            fixed (sayso_point* first = room)
            fixed (byte* name = Utf8.Encode(quest, nameof(quest), stackalloc byte[Utf8.Room]))
            {
                int total = CheckList(sayso_quest_points(runtime.Raw, name, first, (nuint)room.Length, &count), count);
                return runtime.Keeping(Scratch.Convert(room, total, points, static it => new(it)));
            }
        }

        /// <summary>Says what a quest is waiting for, or gives null if it is not mounted.</summary>
        public string? Explain(string quest)
        {
            sayso_buffer text = default;
            fixed (byte* name = Utf8.Encode(quest, nameof(quest)))
            {
                return TakeTextOrNull(runtime.Kept(sayso_quest_explain(runtime.Raw, name, &text)), &text);
            }
        }
    }
}
