#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>One database's texts in one language. Any thread may open one.</summary>
    public sealed unsafe class LanguagePack : NativeObject
    {
        private LanguagePack(int status, sayso_pack* opened) => Adopt(status, opened);

        /// <summary>Validates and copies the bytes of a .saylang file.</summary>
        public static LanguagePack Open(ReadOnlySpan<byte> bytes)
        {
            CheckVersion();
            sayso_pack* opened = null;
            fixed (byte* first = bytes)
            {
                return new(sayso_pack_open(first, (nuint)bytes.Length, SAYSO_OPEN_COPY, &opened), opened);
            }
        }

        /// <summary>Reads and validates a .saylang file.</summary>
        public static LanguagePack OpenFile(string path) => Open(System.IO.File.ReadAllBytes(path));

        private protected override int Destroy()
        {
            sayso_pack_close((sayso_pack*)Handle);
            return SAYSO_OK;
        }
    }

    /// <summary>How a line is spoken in a language other than the source's.</summary>
    public readonly struct Voice
    {
        internal unsafe Voice(sayso_voice raw, string audio)
        {
            (Language, Audio, Duration) = (Utf8.Name(raw.language), audio, TimeOrNull(raw.duration));
            PointOfNoReturn = raw.point_of_no_return < 0 ? null : (float)raw.point_of_no_return;
        }

        /// <summary>The language's tag.</summary>
        public string Language { get; }

        /// <summary>The file or event that the translation names, or "" to go by the line's payload.</summary>
        public string Audio { get; }

        /// <summary>How long it lasts, if that is known.</summary>
        public TimeSpan? Duration { get; }

        /// <summary>How far along the translation has its <c>[!]</c>, from 0 to 1, if it has one.</summary>
        public float? PointOfNoReturn { get; }
    }

    /// <summary>
    /// The mounted packs, and which languages the player reads and hears: at first, the source's. It belongs
    /// to no runtime and changes no choice. A text may vary with the facts of a listener, who may be none.
    /// </summary>
    public sealed unsafe class Languages : NativeObject
    {
        /// <summary>Creates a set with no packs.</summary>
        public Languages()
        {
            CheckVersion();
            sayso_languages* created = null;
            Adopt(sayso_languages_create(&created), created);
        }

        private sayso_languages* Raw => (sayso_languages*)Handle;

        /// <summary>Adds a pack, in place of any for the same database and language. That leaves the pack disposed.</summary>
        public void Mount(LanguagePack pack)
        {
            _ = pack ?? throw new ArgumentNullException(nameof(pack));
            Check(sayso_languages_mount(Raw, (sayso_pack*)pack.Release()));
        }

        /// <summary>Frees the packs of the database of this name, of a language, or of both. Null stands for any.</summary>
        public void Unmount(string? database, string? language = null)
        {
            fixed (byte* name = Utf8.EncodeOptional(database, nameof(database)), tag = Utf8.EncodeOptional(language, nameof(language)))
            {
                Check(sayso_languages_unmount(Raw, name, tag));
            }
        }

        /// <summary>Chooses the language of texts, by tags in order of preference: "fr-CA", or "gl, es". "" is the source.</summary>
        public void SetSubtitles(string tags)
        {
            fixed (byte* text = Utf8.Encode(tags, nameof(tags)))
            {
                Check(sayso_languages_set_subtitles(Raw, text));
            }
        }

        /// <summary>Chooses the language of voices, in the same way.</summary>
        public void SetVoice(string tags)
        {
            fixed (byte* text = Utf8.Encode(tags, nameof(tags)))
            {
                Check(sayso_languages_set_voice(Raw, text));
            }
        }

        /// <summary>Gives a cue's subtitle, which is empty if its line is not mounted. It throws for a <c>fill</c> line whose values are gone.</summary>
        public string GetSubtitle(SaysoRuntime runtime, in Cue cue, Speaker listener = default) => Utf8.Decode(Subtitle(runtime, cue.Given, listener));

        /// <summary>Writes it with no garbage, and gives its full length.</summary>
        public int GetSubtitle(SaysoRuntime runtime, in Cue cue, Span<char> text, Speaker listener = default) =>
            Utf8.Decode(Subtitle(runtime, cue.Given, listener), text);

        /// <summary>Says what to play for a cue. False means the source's recording.</summary>
        public bool TryGetVoice(SaysoRuntime runtime, in Cue cue, out Voice voice, Speaker listener = default)
        {
            _ = runtime ?? throw new ArgumentNullException(nameof(runtime));
            var (line, raw) = (cue.Given, new sayso_voice { size = (nuint)sizeof(sayso_voice) });
            for (var audio = Scratch.Text(); ;)
            {
                nuint count;
                fixed (byte* first = audio)
                {
                    int status = sayso_cue_voice(runtime.Raw, Raw, &line, listener.Id, &raw, first, (nuint)audio.Length, &count);
                    if (Scratch.Fits(runtime.Kept(status), count, ref audio))
                    {
                        voice = status == SAYSO_OK ? new(raw, Utf8.Name(audio)) : default;
                        return Kept(status) == SAYSO_OK;
                    }
                }
            }
        }

        /// <summary>Translates what a listener calls someone, or gives it back as it is.</summary>
        public string TranslateName(SaysoRuntime runtime, string name, Speaker listener = default) =>
            Translate(runtime, SAYSO_STRING_NAME, name, name, listener);

        /// <summary>Gives a quest's title, translated if it can be.</summary>
        public string Translate(SaysoRuntime runtime, in Quest quest, Speaker listener = default) =>
            Translate(runtime, SAYSO_STRING_QUEST, quest.Name, quest.Title, listener);

        /// <summary>Gives a journal entry's text, translated if it can be.</summary>
        public string Translate(SaysoRuntime runtime, in JournalEntry entry, Speaker listener = default) =>
            Translate(runtime, SAYSO_STRING_JOURNAL, entry.Name, entry.Text, listener);

        private protected override int Destroy()
        {
            sayso_languages_destroy(Raw);
            return SAYSO_OK;
        }

        private Span<byte> Subtitle(SaysoRuntime runtime, sayso_cue cue, Speaker listener)
        {
            _ = runtime ?? throw new ArgumentNullException(nameof(runtime));
            for (var text = Scratch.Text(); ;)
            {
                nuint count;
                fixed (byte* first = text)
                {
                    int status = sayso_cue_subtitle(runtime.Raw, Raw, &cue, listener.Id, first, (nuint)text.Length, &count);
                    if (Scratch.Fits(Kept(runtime.Kept(status)), count, ref text))
                    {
                        return text;
                    }
                }
            }
        }

        private string Translate(SaysoRuntime runtime, uint kind, string name, string source, Speaker listener)
        {
            _ = runtime ?? throw new ArgumentNullException(nameof(runtime));
            var subject = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]);
            var original = Utf8.Encode(source, nameof(source), stackalloc byte[1024]);
            for (var text = Scratch.Text(); ;)
            {
                nuint count;
                fixed (byte* id = subject, words = original, first = text)
                {
                    int status = sayso_languages_string(runtime.Raw, Raw, kind, id, words, listener.Id, first, (nuint)text.Length, &count);
                    if (Scratch.Fits(Kept(runtime.Kept(status)), count, ref text))
                    {
                        return status == SAYSO_OK ? Utf8.Name(text) : source;
                    }
                }
            }
        }
    }
}
