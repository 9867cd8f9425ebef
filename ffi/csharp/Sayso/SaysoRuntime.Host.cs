#nullable enable
using System;
using System.Runtime.InteropServices;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // The static methods through which C reaches a Host.
    public sealed unsafe partial class SaysoRuntime
    {
        private static readonly sayso_host_test TestThunk = OnTest;
        private static readonly sayso_host_in_earshot EarshotThunk = OnEarshot;
        private static readonly sayso_host_notice NoticeThunk = OnNotice;
        private static readonly sayso_host_trace TraceThunk = OnTrace;
        private Host? host;

        // Weak, so that a callback that holds the runtime does not keep it for ever.
        private GCHandle self;

        /// <summary>Sets the callbacks, from a copy, or with null removes them.</summary>
        public void SetHost(Host? callbacks)
        {
            callbacks = callbacks?.Copy();
            var raw = new sayso_host
            {
                size = (nuint)sizeof(sayso_host),
                user = User(),
                test = Library.Address(callbacks?.Test, TestThunk),
                in_earshot = Library.Address(callbacks?.InEarshot, EarshotThunk),
                in_earshot_nearby = Library.Address(callbacks?.InEarshotNearby, EarshotThunk),
                notice = Library.Address(callbacks?.Notice, NoticeThunk),
                trace = Library.Address(callbacks?.Trace, TraceThunk),
            };
            int status = sayso_runtime_set_host(Raw, &raw);
            host = status == SAYSO_OK ? callbacks : host;
            Check(status);
        }

        /// <summary>Turns calls to <see cref="Host.Trace"/> on or off. They start off.</summary>
        public void SetTracing(bool on) => Check(sayso_runtime_set_tracing(Raw, Flag(on)));

        private static SaysoRuntime Of(IntPtr user) => (SaysoRuntime)GCHandle.FromIntPtr(user).Target;

        private static int Answer(bool? answer) => answer is null ? SAYSO_UNANSWERED : answer.Value ? SAYSO_YES : SAYSO_NO;

        [MonoPInvokeCallback(typeof(sayso_host_test))]
        private static int OnTest(void* user, uint name, sayso_moment* moment) =>
            Answer(Shield((user: (IntPtr)user, name, moment: (IntPtr)moment), static it => Of(it.user).host!.Test!(new(it.name), new(it.moment)), null));

        [MonoPInvokeCallback(typeof(sayso_host_in_earshot))]
        private static int OnEarshot(void* user, sayso_pair* pair) =>
            Answer(Shield((user: (IntPtr)user, speaker: pair->speaker_id, listener: pair->listener_id), static it =>
            {
                var host = Of(it.user).host!;
                return (host.InEarshot ?? host.InEarshotNearby)!(it.speaker, it.listener);
            }, null));

        [MonoPInvokeCallback(typeof(sayso_host_notice))]
        private static void OnNotice(void* user, uint kind, byte* message) =>
            Shield((user: (IntPtr)user, kind, text: (IntPtr)message), static it =>
                Of(it.user).host!.Notice!((NoticeKind)it.kind, Library.Message(it.text, stackalloc char[512])));

        [MonoPInvokeCallback(typeof(sayso_host_trace))]
        private static void OnTrace(void* user, sayso_moment* moment, sayso_outcome outcome) =>
            Shield((user: (IntPtr)user, moment: (IntPtr)moment, outcome), static it => Of(it.user).host!.Trace!(new(it.moment), new(it.outcome)));

        private void* User()
        {
            _ = Handle;
            if (!self.IsAllocated)
            {
                self = GCHandle.Alloc(this, GCHandleType.WeakTrackResurrection);
            }
            return (void*)GCHandle.ToIntPtr(self);
        }
    }
}
