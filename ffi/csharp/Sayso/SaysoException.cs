#nullable enable
using System;

namespace Sayso
{
    /// <summary>A call that sayso refused. The message names the C function and the cause.</summary>
#pragma warning disable CA1032 // Only the binding makes one.
    public sealed class SaysoException : Exception
#pragma warning restore CA1032
    {
        internal SaysoException(ErrorCode code, string message)
            : base(message) => Code = code;

        /// <summary>The kind of error.</summary>
        public ErrorCode Code { get; }
    }
}
