#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>A runtime's state at one moment, which is yet to be encoded as a save.</summary>
    public sealed unsafe class Snapshot : NativeObject
    {
        internal Snapshot(int status, sayso_snapshot* created) => Adopt(status, created);

        /// <summary>Gives the bytes of a save, on any thread, whatever the runtime is doing.</summary>
        public byte[] Encode()
        {
            sayso_buffer save = default;
            return TakeBytes(Kept(sayso_snapshot_encode((sayso_snapshot*)Handle, &save)), &save);
        }

        private protected override int Destroy()
        {
            sayso_snapshot_destroy((sayso_snapshot*)Handle);
            return SAYSO_OK;
        }
    }

    // Saves of everything, of a speaker and of a region.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>Gives all state but the databases. Poll first, or a load starts the waiting cues' lines twice.</summary>
        public byte[] Save()
        {
            sayso_buffer save = default;
            return TakeBytes(Kept(sayso_save(Raw, &save)), &save);
        }

        /// <summary>Copies what a save holds, which is all that the game has to wait for.</summary>
        public Snapshot TakeSnapshot(SaveOptions options = SaveOptions.None)
        {
            sayso_snapshot* created = null;
            return new(Kept(sayso_snapshot_create(Raw, (uint)options, &created)), created);
        }

        /// <summary>Replaces all state with a save's, or if it throws changes nothing. Mount the databases first.</summary>
        /// <returns>A line for each of the save's databases, rules and lines that is no longer there.</returns>
        public string Load(ReadOnlySpan<byte> save)
        {
            sayso_buffer lost = default;
            fixed (byte* first = save)
            {
                return TakeText(Kept(sayso_load(Raw, first, (nuint)save.Length, &lost)), &lost);
            }
        }

        /// <summary>Gives one speaker alone, to keep while it is removed.</summary>
        public byte[] SaveSpeaker(Speaker speaker, SaveOptions options = SaveOptions.None)
        {
            sayso_buffer save = default;
            return TakeBytes(Kept(sayso_speaker_save(Raw, speaker.Id, (uint)options, &save)), &save);
        }

        /// <summary>Adds a speaker that was saved, with a new handle.</summary>
        public Speaker LoadSpeaker(ReadOnlySpan<byte> save)
        {
            ulong speaker;
            fixed (byte* first = save)
            {
                Check(sayso_speaker_load(Raw, first, (nuint)save.Length, &speaker));
            }
            return new(speaker);
        }

        /// <summary>Gives a region's facts alone, to keep while it is unmounted.</summary>
        public byte[] SaveRegion(Mount region)
        {
            sayso_buffer save = default;
            return TakeBytes(Kept(sayso_region_save(Raw, region.Id, &save)), &save);
        }

        /// <summary>Replaces a region's facts with those that were saved.</summary>
        public void LoadRegion(Mount region, ReadOnlySpan<byte> save)
        {
            fixed (byte* first = save)
            {
                Check(sayso_region_load(Raw, region.Id, first, (nuint)save.Length));
            }
        }
    }
}
