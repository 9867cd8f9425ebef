using System;
using System.IO;
using System.Reflection;
using SaysoSamples;
using UnityEngine;
using static Tests.Expect;

namespace Tests
{
    internal static class UnityTests
    {
        private const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance;

        public static void TheSampleSpeaks()
        {
            Same(Play(null), "ilse: Ow.|ilse: One more of those and I'm done.");
            Same(Play(new TextAsset(File.ReadAllBytes("main.saydb"))), "ilse: Ow.|ilse: One more and I'm done.");
        }

#if UNITY_EDITOR
        /// <summary>As the editor does: the code is unloaded with hooks set and things alive, and the library stays.</summary>
        public static void ADomainCanBeReloaded()
        {
            // This domain loads the library too, so that it outlasts the others.
            Holds(Sayso.Library.Version, ".");
            for (int i = 0; i < 3; i++)
            {
                var domain = AppDomain.CreateDomain("scripts");
                domain.DoCallBack(LeaveAMess);
                AppDomain.Unload(domain);
            }
            var it = new Scene();
            it.Say("OnHit");
            Throws<Sayso.SaysoException>(() => it.Runtime.Unmount(default));
        }

        private static Scene? forgotten;

        private static void LeaveAMess()
        {
            Sayso.Library.SetHooks(new Sayso.Hooks { Log = (_, _) => { }, BeginZone = _ => { }, EndZone = _ => { } });
            forgotten = new Scene();
            forgotten.Runtime.StartRecording(new MemoryStream());
            forgotten.Say("OnHit");
        }
#endif

        private static string Play(TextAsset? database)
        {
            var sample = new Barks();
            void Send(string message) => typeof(Barks).GetMethod(message, Private)!.Invoke(sample, Array.Empty<object>());
            typeof(Barks).GetField("database", Private)!.SetValue(sample, database);
            Debug.Console.Clear();
            Send("OnEnable");
            for (int frame = 0; frame < 600; frame++)
            {
                Send("Update");
            }
            Send("OnDisable");
            return string.Join("|", Debug.Console);
        }
    }
}
