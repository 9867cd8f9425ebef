#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Sayso.Interop;

#pragma warning disable CA1063 // Its pattern is for classes that other assemblies derive from.

namespace Sayso
{
    /// <summary>Owns something of sayso's. Dispose it, or else the finalizer frees it some time later.</summary>
    public abstract unsafe class NativeObject : IDisposable
    {
        private static readonly Dictionary<IntPtr, WeakReference<NativeObject>> Alive = new();
        private IntPtr address;

#if UNITY_EDITOR
        // The editor throws this code away at each reload, but keeps the native library loaded.
        static NativeObject() => AppDomain.CurrentDomain.DomainUnload += (_, _) => Library.Shutdown();
#endif

        private protected NativeObject()
        {
        }

        /// <summary>Frees it, if nothing has.</summary>
        ~NativeObject()
        {
            Free();
            Native.TakeThrown();
        }

        /// <summary>The C pointer, for your own declarations of functions in sayso.h. Keep this object alive meanwhile.</summary>
        public IntPtr Handle => address != IntPtr.Zero ? address : throw new ObjectDisposedException(GetType().Name);

        /// <summary>Frees it. Doing so again does nothing. A runtime refuses inside its own callbacks.</summary>
        public void Dispose()
        {
            Native.Check(Free());
            GC.SuppressFinalize(this);
        }

        internal static void DisposeAll()
        {
            foreach (var reference in ListAlive())
            {
                if (reference.TryGetTarget(out var alive))
                {
                    alive.Dispose();
                }
            }
        }

        internal static WeakReference<NativeObject>[] ListAlive()
        {
            lock (Alive)
            {
                return Alive.Values.ToArray();
            }
        }

        /// <summary>Gives up the pointer, to a call that takes it over.</summary>
        internal IntPtr Release()
        {
            lock (Alive)
            {
                var released = Handle;
                Alive.Remove(released);
                address = IntPtr.Zero;
                return released;
            }
        }

        /// <summary>These follow each call, and so keep the finalizer from running during it.</summary>
        internal bool Check(int status) => Native.Check(Kept(status));

        internal int CheckList(int status, in nuint count) => Native.CheckList(Kept(status), count);

        internal int Kept(int status)
        {
            GC.KeepAlive(this);
            return status;
        }

        private protected void Adopt(int status, void* created)
        {
            if (created != null)
            {
                lock (Alive)
                {
                    address = (IntPtr)created;
                    Alive[address] = new WeakReference<NativeObject>(this, trackResurrection: true);
                }
            }
            Native.Check(status);
        }

        /// <summary>Gives a status.</summary>
        private protected abstract int Destroy();

        private int Free()
        {
            lock (Alive)
            {
                if (address == IntPtr.Zero)
                {
                    return Native.SAYSO_OK;
                }
                int status = Destroy();
                if (status == Native.SAYSO_OK)
                {
                    Release();
                }
                return status;
            }
        }
    }
}
