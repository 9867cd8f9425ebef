using System;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class StoryTests
    {
        public static void AQuestIsPlayedAndTranslated()
        {
            var it = new Scene();
            var (runtime, story, german) = (it.Runtime, it.Runtime.Story, Scene.German());
            var (points, entries, quests) = (new QuestPoint[4], new JournalEntry[2], new Quest[2]);
            Fact[] rat = { it.Fact("victim", runtime.GetWord("rat")) };
            story.Sync();
            story.Event(runtime.GetConcept("Killed"), rat, it.Ilse);
            Same((story.GetChanges(points), points[0].Quest, points[0].Name, points[0].Count, points[0].Times), (1, "Rats", "Hunt", 1, 2));
            Holds(story.Explain("rats"), "1 of 2");
            story.Event(runtime.GetConcept("Killed"), rat);
            Same((story.GetPoints("Rats", points), points[1].Status), (2, QuestStatus.Early));
            story.Event(runtime.GetConcept("Talked"));
            Same((story.GetJournal(entries), story.GetQuests(quests), quests[0].Status), (1, 1, QuestStatus.Succeeded));
            Same((story.GetPoints("Mice", points), story.Explain("Mice"), story.TryFindQuest("Mice", out _)), (0, null, false));
            True(story.TryFindQuest("rats", out var quest));
            Same((german.Translate(runtime, quest), german.Translate(runtime, entries[0])), ("Ärger im Keller", "Im Keller ist Ruhe."));
            german.Unmount(null, "de");
            Same((german.Translate(runtime, quest), german.Translate(runtime, entries[0])), ("Trouble in the Cellar", "The cellar is quiet."));
        }

        public static void TheDirectorAsksForSpawns()
        {
            var it = new Scene();
            var (runtime, director, spawns) = (it.Runtime, it.Runtime.Director, new SpawnRequest[4]);
            it.StartDirector();
            runtime.Story.Update();
            Same((director.GetSpawns(spawns), spawns[0].Role, spawns[0].Spot), (1, SpawnRole.Cache, 70u));
            director.Report(1, PlayerReport.Moved, area: 4);
            director.Report(2, PlayerReport.Left);
            director.SetInSight(new uint[] { 3, 4, 5 });
            runtime.Advance(10);
            runtime.Story.Update();
            Same((director.GetSpawns(spawns), spawns[0].Kind, spawns[0].IsDespawn), (1, runtime.GetWord("Rat"), false));
            Same((spawns[0].Area, spawns[0].Count, spawns[0].Side), (2u, 7, SpawnSide.Behind));
            director.ReportGone(spawns[0].Role, spawns[0].Kind, spawns[0].Area, 7);
            director.Report(1, PlayerReport.Incapacitated);
            runtime.Story.Update();
            Same((director.Phase, director.Intensity, director.Progress), (DirectorPhase.SustainPeak, 100, 44));
            Same((director.GetPlayerIntensity(1), director.GetPlayerIntensity(2), director.GetFlow(4)), (100, null, 80f));
            uint[] areas = new uint[10];
            True(director.GetActiveAreas(areas) > 0 && areas[0] == 4);
            director.Stop();
            Throws<SaysoException>(() => director.GetFlow(4));
        }

        public static void SubtitlesAndVoicesVary()
        {
            var it = new Scene();
            var (runtime, german) = (it.Runtime, Scene.German());
            runtime.SetFact(it.Bram, runtime.GetKey("gender"), runtime.GetWord("female"));
            var cue = it.Say("Count", it.Fact("purse", 3));
            Same((runtime.GetText(cue), german.GetSubtitle(runtime, cue)), ("I have 3 coins.", "Ich habe 3 Münzen."));
            True(german.TryGetVoice(runtime, cue, out var voice, it.Bram) && voice.PointOfNoReturn > 0.5);
            Same((voice.Language, voice.Audio, voice.Duration), ("de", "count_f.wav", TimeSpan.FromSeconds(1.5)));
            Same((german.TranslateName(runtime, "Tollman"), german.TranslateName(runtime, "Cook")), ("Zöllner", "Cook"));
            german.SetVoice("");
            True(!german.TryGetVoice(runtime, cue, out _));
        }
    }
}
