#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>
    /// Compiled rules. Any thread may open one, and any runtimes share it. A runtime keeps what it has
    /// mounted, so this may be disposed as soon as it is.
    /// </summary>
    public sealed unsafe class Database : NativeObject
    {
        private Database(int status, sayso_database* opened) => Adopt(status, opened);

        /// <summary>The name that it was built with.</summary>
        public string Name
        {
            get
            {
                string name = Utf8.Name(Describe().name);
                GC.KeepAlive(this);
                return name;
            }
        }

        /// <summary>Tells one build from another.</summary>
        public ulong Checksum => Describe().checksum;

        /// <summary>What the compiler warned of, as the sayso program prints it. It is "" for one that was opened.</summary>
        public string Warnings { get; private set; } = "";

        internal sayso_database* Raw => (sayso_database*)Handle;

        /// <summary>Validates and copies the bytes of a .saydb file.</summary>
        public static Database Open(ReadOnlySpan<byte> bytes)
        {
            CheckVersion();
            sayso_database* opened = null;
            fixed (byte* first = bytes)
            {
                return new(sayso_database_open(first, (nuint)bytes.Length, SAYSO_OPEN_COPY, IntPtr.Zero, null, &opened), opened);
            }
        }

        /// <summary>Reads and validates a .saydb file, which may change afterwards.</summary>
        public static Database OpenFile(string path)
        {
            CheckVersion();
            sayso_database* opened = null;
            fixed (byte* text = Utf8.Encode(path, nameof(path)))
            {
                return new(sayso_database_open_file(text, SAYSO_OPEN_COPY, &opened), opened);
            }
        }

        /// <summary>
        /// Compiles a script or a sheet, and all that it includes, if the library has the compiler.
        /// For errors, the exception's message has them as the sayso program prints them.
        /// </summary>
        public static Database CompileFile(string path, Database? basedOn = null) =>
            Compile(Utf8.Encode(path, nameof(path)), default, basedOn);

        /// <summary>As <see cref="CompileFile"/>, from memory. The ending of the name gives the language.</summary>
        public static Database CompileText(string fileName, string source, Database? basedOn = null) =>
            Compile(Utf8.Encode(fileName, nameof(fileName)), Utf8.Encode(source, nameof(source)), basedOn);

        private protected override int Destroy()
        {
            sayso_database_close(Raw);
            return SAYSO_OK;
        }

        private static Database Compile(Span<byte> path, Span<byte> source, Database? basedOn)
        {
            CheckVersion();
            var options = new sayso_compile_options { size = (nuint)sizeof(sayso_compile_options) };
            options.@base = basedOn is null ? null : basedOn.Raw;
            sayso_compile_options_on_diagnostic thunk = OnDiagnostic;
            options.on_diagnostic = Marshal.GetFunctionPointerForDelegate(thunk);
            var (errors, warnings) = (new StringBuilder(), new StringBuilder());
            var user = GCHandle.Alloc((errors, warnings));
            options.user = (void*)GCHandle.ToIntPtr(user);
            sayso_database* opened = null;
            int status;
            fixed (byte* name = path, text = source)
            {
                status = text == null
                    ? sayso_compile_file(name, &options, &opened)
                    : sayso_compile_text(name, text, (nuint)(source.Length - 1), &options, &opened);
            }
            user.Free();
            GC.KeepAlive(thunk);
            GC.KeepAlive(basedOn);
            if (status == SAYSO_ERROR_COMPILE && errors.Length > 0)
            {
                Native.Check(SAYSO_OK);
                throw new SaysoException(ErrorCode.Compile, errors.ToString().TrimEnd());
            }
            return new(status, opened) { Warnings = warnings.ToString().TrimEnd() };
        }

        [MonoPInvokeCallback(typeof(sayso_compile_options_on_diagnostic))]
        private static void OnDiagnostic(void* user, sayso_diagnostic* diagnostic)
        {
            Shield((user: (IntPtr)user, isError: diagnostic->is_error != 0, report: (IntPtr)diagnostic->report), static it =>
            {
                var (errors, warnings) = ((StringBuilder, StringBuilder))GCHandle.FromIntPtr(it.user).Target;
                (it.isError ? errors : warnings).AppendLine(Utf8.Decode((byte*)it.report).TrimEnd());
            });
        }

        private sayso_database_info Describe()
        {
            var info = new sayso_database_info { size = (nuint)sizeof(sayso_database_info) };
            Check(sayso_database_describe(Raw, &info));
            return info;
        }
    }
}
