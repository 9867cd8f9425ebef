#nullable enable
using System;
using System.Runtime.InteropServices;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>Gets a message, which lasts until it returns.</summary>
    public delegate void LogCallback(LogLevel level, ReadOnlySpan<char> message);

    /// <summary>The library's ties to the engine. They run on whichever thread called sayso, and must not call it.</summary>
    public sealed class Hooks
    {
        /// <summary>Gives a block of a size and alignment, or zero. It needs <see cref="Deallocate"/>.</summary>
        public Func<nuint, nuint, IntPtr>? Allocate { get; set; }

        /// <summary>Takes a block back, with its size and alignment. The finalizer's thread may call it.</summary>
        public Action<IntPtr, nuint, nuint>? Deallocate { get; set; }

        /// <summary>Gets the cause of every error, and the notices of runtimes that have no <see cref="Host.Notice"/>.</summary>
        public LogCallback? Log { get; set; }

        /// <summary>Opens a zone in the engine's profiler. It needs <see cref="EndZone"/>.</summary>
        public Action<string>? BeginZone { get; set; }

        /// <summary>Closes the latest zone that is open.</summary>
        public Action<string>? EndZone { get; set; }

        internal Hooks Copy() => (Hooks)MemberwiseClone();
    }

    /// <summary>What holds for the whole process.</summary>
    public static unsafe class Library
    {
        // C holds their addresses, so they must never be collected.
        private static readonly sayso_hooks_allocate AllocateThunk = OnAllocate;
        private static readonly sayso_hooks_deallocate DeallocateThunk = OnDeallocate;
        private static readonly sayso_hooks_log LogThunk = OnLog;
        private static readonly sayso_hooks_begin_zone BeginZoneThunk = OnBeginZone;
        private static readonly sayso_hooks_end_zone EndZoneThunk = OnEndZone;
        private static Hooks? current;

        /// <summary>The native library's release, such as "1.2.0".</summary>
        public static string Version => Utf8.Name(sayso_version());

        /// <summary>Sets the hooks, from a copy, or with null removes them. Nothing of sayso's may be alive.</summary>
        public static void SetHooks(Hooks? hooks)
        {
            CheckVersion();
            if (NativeObject.ListAlive().Length > 0)
            {
                throw new InvalidOperationException("Hooks cannot change while anything of sayso's is alive. Dispose it all, or call Library.Shutdown.");
            }
            hooks = hooks?.Copy();
            var raw = new sayso_hooks
            {
                size = (nuint)sizeof(sayso_hooks),
                allocate = Address(hooks?.Allocate, AllocateThunk),
                deallocate = Address(hooks?.Deallocate, DeallocateThunk),
                log = Address(hooks?.Log, LogThunk),
                begin_zone = Address(hooks?.BeginZone, BeginZoneThunk),
                end_zone = Address(hooks?.EndZone, EndZoneThunk),
            };
            Check(sayso_set_hooks(&raw));
            current = hooks;
        }

        /// <summary>
        /// Disposes all that is alive and removes the hooks, so that this code can be unloaded. No other
        /// thread may be using sayso. In Unity's editor it is called at each domain reload.
        /// </summary>
        public static void Shutdown()
        {
            NativeObject.DisposeAll();
            if (current is not null)
            {
                SetHooks(null);
            }
        }

        internal static IntPtr Address<T>(Delegate? wanted, T thunk)
            where T : Delegate => wanted is null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(thunk);

        /// <summary>The library's messages are cut at 512 bytes.</summary>
        internal static ReadOnlySpan<char> Message(IntPtr text, Span<char> room) =>
            room[..Math.Min(Utf8.Decode(Utf8.Bytes((byte*)text), room), room.Length)];

        [MonoPInvokeCallback(typeof(sayso_hooks_allocate))]
        private static void* OnAllocate(void* user, nuint size, nuint alignment) =>
            (void*)Shield((size, alignment), static it => current!.Allocate!(it.size, it.alignment), IntPtr.Zero);

        [MonoPInvokeCallback(typeof(sayso_hooks_deallocate))]
        private static void OnDeallocate(void* user, void* block, nuint size, nuint alignment) =>
            Shield((block: (IntPtr)block, size, alignment), static it => current!.Deallocate!(it.block, it.size, it.alignment));

        [MonoPInvokeCallback(typeof(sayso_hooks_log))]
        private static void OnLog(void* user, uint level, byte* message) =>
            Shield((level, text: (IntPtr)message), static it => current!.Log!((LogLevel)it.level, Message(it.text, stackalloc char[512])));

        [MonoPInvokeCallback(typeof(sayso_hooks_begin_zone))]
        private static void OnBeginZone(void* user, byte* name) =>
            Shield((IntPtr)name, static it => current!.BeginZone!(Utf8.Name((byte*)it)));

        [MonoPInvokeCallback(typeof(sayso_hooks_end_zone))]
        private static void OnEndZone(void* user, byte* name) =>
            Shield((IntPtr)name, static it => current!.EndZone!(Utf8.Name((byte*)it)));
    }
}
