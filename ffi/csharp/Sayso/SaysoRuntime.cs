#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>
    /// Mounted databases, speakers, and all that they remember and are about to say. Use it from one
    /// thread at a time. A method that fills a span gives the full count, which may be more than fitted.
    /// </summary>
    // Not Runtime, which a game's own namespace MyGame.Runtime would hide.
    public sealed unsafe partial class SaysoRuntime : NativeObject
    {
        /// <summary>Creates a runtime, with its clock at 0.</summary>
        public SaysoRuntime(RuntimeConfig? config = null)
        {
            var settings = (config ?? new RuntimeConfig()).Raw;
            sayso_runtime* created = null;
            Adopt(sayso_runtime_create(&settings, &created), created);
            (Story, Director) = (new Story(this), new Director(this));
        }

        /// <summary>The quests.</summary>
        public Story Story { get; }

        /// <summary>Pacing and population, which are part of the story.</summary>
        public Director Director { get; }

        /// <summary>All the time that has been let pass. A load restores it.</summary>
        public TimeSpan Now
        {
            get
            {
                ulong now;
                Check(sayso_runtime_now(Raw, &now));
                return Time(now);
            }
        }

        internal sayso_runtime* Raw => (sayso_runtime*)Handle;

        /// <summary>Mounts a base game, a region or a mod. All are searched as one, and later mounts win.</summary>
        public Mount Mount(Database database)
        {
            _ = database ?? throw new ArgumentNullException(nameof(database));
            uint mount;
            Check(database.Kept(sayso_runtime_mount(Raw, database.Raw, &mount)));
            return new(mount);
        }

        /// <summary>Unmounts a database, with its facts. Its lines run their time, but have no texts.</summary>
        public void Unmount(Mount mount) => Check(sayso_runtime_unmount(Raw, mount.Id));

        /// <summary>Swaps a mounted database for a new build. Memory, spent rules, ids and its facts are kept.</summary>
        public void Reload(Mount mount, Database database)
        {
            _ = database ?? throw new ArgumentNullException(nameof(database));
            Check(database.Kept(sayso_runtime_reload(Raw, mount.Id, database.Raw)));
        }

        /// <summary>Makes a region apply only to the speakers in a place, or with none to all.</summary>
        public void SetPlace(Mount region, Word place) => Check(sayso_mount_set_place(Raw, region.Id, place.Id));

        /// <summary>Lists the mounts, earliest first.</summary>
        public int GetMounts(Span<Mount> mounts)
        {
            nuint count;
            fixed (Mount* first = mounts)
            {
                return CheckList(sayso_mount_list(Raw, (uint*)first, (nuint)mounts.Length, &count), count);
            }
        }

        /// <summary>Gives a key's id, whether or not any database knows it yet. It lasts as long as the runtime.</summary>
        public FactKey GetKey(string name)
        {
            uint key;
            fixed (byte* text = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]))
            {
                Check(sayso_key_get(Raw, text, &key));
            }
            return new(key);
        }

        /// <summary>Gives a word's id, likewise.</summary>
        public Word GetWord(string name)
        {
            uint word;
            fixed (byte* text = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]))
            {
                Check(sayso_word_get(Raw, text, &word));
            }
            return new(word);
        }

        /// <summary>Gives a concept's id, likewise.</summary>
        public Concept GetConcept(string name) => new(GetWord(name).Id);

        /// <inheritdoc cref="GetKey(string)"/>
        public FactKey GetKey(KeyName name) => GetKey(name.Text);

        /// <inheritdoc cref="GetWord(string)"/>
        public Word GetWord(WordName name) => GetWord(name.Text);

        /// <inheritdoc cref="GetConcept(string)"/>
        public Concept GetConcept(ConceptName name) => GetConcept(name.Text);

        /// <summary>Gives a key's name, as it was first spelled.</summary>
        public string GetName(FactKey key)
        {
            byte* name = null;
            return Name(sayso_key_name(Raw, key.Id, &name), name);
        }

        /// <summary>Gives a word, as it was first spelled.</summary>
        public string GetName(Word word)
        {
            byte* name = null;
            return Name(sayso_word_name(Raw, word.Id, &name), name);
        }

        /// <summary>Gives a concept's name, as it was first spelled.</summary>
        public string GetName(Concept concept) => GetName(new Word(concept.Id));

        /// <summary>Gives what text stands for: missing if it is empty, a number if it is a decimal, or else a word.</summary>
        public FactValue ParseValue(string text)
        {
            sayso_value value;
            fixed (byte* written = Utf8.Encode(text, nameof(text), stackalloc byte[Utf8.Room]))
            {
                Check(sayso_value_parse(Raw, written, &value));
            }
            return new(value);
        }

        /// <summary>Gives a value that was made from sayso's strings, which are thus read before any finalizer runs.</summary>
        internal T Keeping<T>(T value)
        {
            GC.KeepAlive(this);
            return value;
        }

        private protected override int Destroy()
        {
            int status = sayso_runtime_destroy(Raw);
            if (status == SAYSO_OK && self.IsAllocated)
            {
                self.Free();
            }
            return status;
        }

        private string Name(int status, byte* name)
        {
            Check(status);
            return Keeping(Utf8.Name(name));
        }
    }
}
