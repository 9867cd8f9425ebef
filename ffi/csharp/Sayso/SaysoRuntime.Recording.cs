#nullable enable
using System;
using System.IO;
using System.Runtime.InteropServices;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Logs, for sayso replay and the inspector.
    public sealed unsafe partial class SaysoRuntime
    {
        private static readonly sayso_sink_fn SinkThunk = OnLogBytes;
        private Stream? sink;
        private void* latest;
        private int latestSize;

        /// <summary>
        /// Ends any earlier log, and starts one of the state and every later call. The stream stays yours.
        /// If it throws, so does the call that was being logged, and nothing more is written.
        /// </summary>
        public void StartRecording(Stream log)
        {
            if (!(log ?? throw new ArgumentNullException(nameof(log))).CanWrite)
            {
                throw new ArgumentException("It cannot be written.", nameof(log));
            }
            StopRecording();
            sink = log;
            Check(sayso_recording_start(Raw, Marshal.GetFunctionPointerForDelegate(SinkThunk), User()));
        }

        /// <summary>Ends any earlier log, and keeps only the latest calls, for a crash report. It needs three times the bytes of a save.</summary>
        public void StartRecordingLatest(int size)
        {
            uint bytes = Unsigned(size, nameof(size));
            StopRecording();
            void* log = null;
            Check(sayso_recording_start_latest(Raw, bytes, &log));
            latest = log;
            latestSize = size;
        }

        /// <summary>Copies that log as it stands.</summary>
        public byte[] GetLatestLog()
        {
            _ = Handle;
            return latest != null
                ? Keeping(new ReadOnlySpan<byte>(latest, latestSize).ToArray())
                : throw new InvalidOperationException("Call StartRecordingLatest first.");
        }

        /// <summary>Ends the log, if there is one, and flushes its stream.</summary>
        public void StopRecording()
        {
            int status = sayso_recording_stop(Raw);
            var stream = sink;
            if (status == SAYSO_OK)
            {
                sink = null;
                latest = null;
            }
            Check(status);
            if (stream is { CanWrite: true })
            {
                stream.Flush();
            }
        }

        [MonoPInvokeCallback(typeof(sayso_sink_fn))]
        private static void OnLogBytes(void* user, void* bytes, nuint length) =>
            Shield((user: (IntPtr)user, bytes: (IntPtr)bytes, length), static it =>
            {
                // A log with a gap would not replay, while one that is cut short does.
                var runtime = Of(it.user);
                var stream = runtime.sink;
                runtime.sink = null;
                stream?.Write(new ReadOnlySpan<byte>((void*)it.bytes, checked((int)it.length)));
                runtime.sink = stream;
            });
    }
}
