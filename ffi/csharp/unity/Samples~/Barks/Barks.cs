#nullable enable
using Sayso;
using UnityEngine;

namespace SaysoSamples
{
    /// <summary>Add it to any object and press Play. A character takes a hit every few seconds, and says so in the console.</summary>
    public sealed class Barks : MonoBehaviour
    {
        private const string Script = @"
            rule Ouch {
                concept OnHit
                line ouch_01 ""Ow.""
            }
            rule NearlyDown {
                concept OnHit
                criteria health<0.3
                line down_01 ""One more of those and I'm done.""
            }";

        [Tooltip("From `sayso build barks.say -o barks.bytes`. Without one, the script in Barks.cs is compiled.")]
        [SerializeField]
        private TextAsset? database;

        private SaysoRuntime? runtime;
        private Speaker ilse;
        private Concept onHit;
        private FactKey health;
        private float healthLeft = 1;
        private float untilHit;

        // Not Awake: after a reload of scripts, Unity calls only this again.
        private void OnEnable()
        {
            runtime = new SaysoRuntime();
            runtime.SetHost(new Host { Notice = (_, message) => Debug.LogWarning(message.ToString()) });
            using var rules = database != null ? Database.Open(database.bytes) : Database.CompileText("barks.say", Script);
            runtime.Mount(rules);

            ilse = runtime.AddSpeaker(1, "ilse");
            onHit = runtime.GetConcept("OnHit");
            health = runtime.GetKey("health");
        }

        private void Update()
        {
            if (runtime == null)
            {
                return;
            }
            untilHit -= Time.deltaTime;
            if (untilHit <= 0 && healthLeft > 0.3f)
            {
                (untilHit, healthLeft) = (4, healthLeft - 0.4f);
                runtime.Raise(ilse, onHit, new Fact(health, healthLeft));
            }

            runtime.Advance(Time.deltaTime);
            while (runtime.Poll(out var cue))
            {
                if (cue.Kind == CueKind.Started)
                {
                    Debug.Log($"{runtime.GetName(cue.SpeakerName)}: {runtime.GetText(cue)}");
                }
            }
        }

        private void OnDisable()
        {
            runtime?.Dispose();
            runtime = null;
        }
    }
}
