// Stand-ins for what an engine already has: memory, a log and audio.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Sayso;

namespace Party
{
    internal static class Engine
    {
        private static long held;

        public static long BytesHeld => Interlocked.Read(ref held);

        /// <summary>Gives sayso the engine's allocator and log. A game need not.</summary>
        public static void InstallHooks() => Library.SetHooks(new Hooks
        {
            Allocate = (size, alignment) =>
            {
                // Room to align the block, and before it the address to free.
                nint whole = Marshal.AllocHGlobal((nint)(size + alignment) + IntPtr.Size);
                nint block = (whole + IntPtr.Size + (nint)alignment - 1) & -(nint)alignment;
                Marshal.WriteIntPtr(block - IntPtr.Size, whole);
                Interlocked.Add(ref held, (long)size);
                return block;
            },
            Deallocate = (block, size, _) =>
            {
                Marshal.FreeHGlobal(Marshal.ReadIntPtr(block - IntPtr.Size));
                Interlocked.Add(ref held, -(long)size);
            },
            Log = (_, message) => Console.Error.WriteLine(message.ToString()),
        });
    }

    /// <summary>Plays nothing, but takes as long over it as a voice would.</summary>
    internal sealed class Audio
    {
        private readonly List<(Ticket Ticket, TimeSpan End)> playing = new();

        public void Play(in Cue cue, string words) =>
            playing.Add((cue.Ticket, cue.Time + TimeSpan.FromMilliseconds(60 * Encoding.UTF8.GetByteCount(words))));

        public void Stop(Ticket ticket) => playing.RemoveAll(sound => sound.Ticket == ticket);

        public void StopAll() => playing.Clear();

        public bool TryTakeFinished(TimeSpan now, out Ticket ticket)
        {
            for (int i = 0; i < playing.Count; i++)
            {
                if (playing[i].End <= now)
                {
                    ticket = playing[i].Ticket;
                    playing.RemoveAt(i);
                    return true;
                }
            }
            ticket = default;
            return false;
        }
    }
}
