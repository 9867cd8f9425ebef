#nullable enable
using System;
using System.Runtime.ExceptionServices;

namespace Sayso.Interop
{
    /// <summary>Statuses into exceptions, and the conversions that every call shares.</summary>
    internal static unsafe partial class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_WEBGL || SAYSO_STATIC) && !UNITY_EDITOR
        private const string LibraryName = "__Internal";
#else
        private const string LibraryName = "sayso";
#endif
        private const long TicksPerMicrosecond = 10;

        /// <summary>The first exception that a callback threw in this thread's call.</summary>
        [ThreadStatic]
        private static ExceptionDispatchInfo? thrown;

        /// <summary>Throws for an error, and is false for <c>SAYSO_NONE</c>.</summary>
        public static bool Check(int status)
        {
            TakeThrown()?.Throw();
            if (status < 0)
            {
                string cause = Utf8.Decode(sayso_last_error());
                throw new SaysoException((ErrorCode)status, cause.Length > 0 ? cause : Utf8.Decode(sayso_status_message(status)));
            }
            return status == SAYSO_OK;
        }

        /// <summary>For a list, whose count says if it was too short.</summary>
        public static int CheckList(int status, in nuint count)
        {
            Check(status == SAYSO_ERROR_SHORT_BUFFER ? SAYSO_OK : status);
            return checked((int)count);
        }

        public static void CheckVersion() => Check(sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR));

        public static ExceptionDispatchInfo? TakeThrown()
        {
            var taken = thrown;
            thrown = null;
            return taken;
        }

        /// <summary>
        /// Runs the game's code for sayso, and keeps any exception for <see cref="Check"/>. An earlier
        /// one is set aside meanwhile, so that a call made from here does not throw it.
        /// </summary>
        public static TResult Shield<TState, TResult>(TState state, Func<TState, TResult> callback, TResult otherwise)
        {
            var first = TakeThrown();
            try
            {
                return callback(state);
            }
#pragma warning disable CA1031 // None may unwind into sayso.
            catch (Exception exception)
#pragma warning restore CA1031
            {
                first ??= ExceptionDispatchInfo.Capture(exception);
                return otherwise;
            }
            finally
            {
                thrown = first;
            }
        }

        public static void Shield<TState>(TState state, Action<TState> callback) =>
            Shield((state, callback), static it =>
            {
                it.callback(it.state);
                return true;
            }, false);

        /// <summary>Frees the buffer, even if it throws.</summary>
        public static byte[] TakeBytes(int status, sayso_buffer* buffer)
        {
            try
            {
                Check(status);
                return new ReadOnlySpan<byte>(buffer->data, checked((int)buffer->length)).ToArray();
            }
            finally
            {
                sayso_buffer_free(buffer);
            }
        }

        public static string TakeText(int status, sayso_buffer* buffer) => Utf8.Decode(TakeBytes(status, buffer));

        public static string? TakeTextOrNull(int status, sayso_buffer* buffer)
        {
            string text = TakeText(status, buffer);
            return status == SAYSO_NONE ? null : text;
        }

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static uint Unsigned(int value, string name) =>
            value >= 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, value, "It must not be negative.");

        public static ulong Microseconds(TimeSpan time, string name) =>
            time >= TimeSpan.Zero
                ? ((ulong)time.Ticks + (TicksPerMicrosecond / 2)) / TicksPerMicrosecond
                : throw new ArgumentOutOfRangeException(name, time, "It must not be negative.");

        public static ulong MicrosecondsOrNever(TimeSpan? time, string name) =>
            time is { } given ? Microseconds(given, name) : SAYSO_NEVER;

        public static TimeSpan Time(ulong microseconds) =>
            microseconds > long.MaxValue / TicksPerMicrosecond ? TimeSpan.MaxValue : new TimeSpan((long)microseconds * TicksPerMicrosecond);

        public static TimeSpan? TimeOrNull(ulong microseconds) => microseconds == SAYSO_NEVER ? null : Time(microseconds);
    }
}
