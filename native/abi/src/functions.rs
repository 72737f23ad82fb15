//! The one list of the driver functions that cuda4j uses.

/// Hands the list of driver functions to the macro `$callback`. Each entry reads `VERSION fn SYMBOL(name: Type, ...);`,
/// where `VERSION` is the CUDA version that introduced the symbol. Every function returns a `CUresult`.
///
/// The types are named as `use cuda4j_abi::*` brings them into scope.
#[macro_export]
macro_rules! driver_functions {
    ($callback:ident) => {
        $callback! {
            // Set-up and errors
            2000 fn cuInit(flags: c_uint);
            2020 fn cuDriverGetVersion(version: *mut c_int);
            6000 fn cuGetErrorName(error: CUresult, name: *mut *const c_char);
            6000 fn cuGetErrorString(error: CUresult, text: *mut *const c_char);

            // Devices
            2000 fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
            2000 fn cuDeviceGetCount(count: *mut c_int);
            2000 fn cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice);
            2000 fn cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
            4000 fn cuDeviceCanAccessPeer(able: *mut c_int, device: CUdevice, peer: CUdevice);
            7000 fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);

            // Contexts
            4000 fn cuCtxGetCurrent(context: *mut CUcontext);
            4000 fn cuCtxSetCurrent(context: CUcontext);
            2000 fn cuCtxSynchronize();
            3010 fn cuCtxGetLimit(value: *mut usize, limit: CUlimit);
            3010 fn cuCtxSetLimit(limit: CUlimit, value: usize);
            3020 fn cuCtxGetCacheConfig(config: *mut CUfunc_cache);
            3020 fn cuCtxSetCacheConfig(config: CUfunc_cache);
            4020 fn cuCtxGetSharedMemConfig(config: *mut CUsharedconfig);
            4020 fn cuCtxSetSharedMemConfig(config: CUsharedconfig);
            5050 fn cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int);
            4000 fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint);
            4000 fn cuCtxDisablePeerAccess(peer: CUcontext);

            // Memory
            3020 fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
            3020 fn cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
            3020 fn cuMemFree_v2(address: CUdeviceptr);
            2020 fn cuMemHostAlloc(address: *mut *mut c_void, bytes: usize, flags: c_uint);
            2000 fn cuMemFreeHost(address: *mut c_void);
            4000 fn cuPointerGetAttribute(value: *mut c_void, attribute: CUpointer_attribute, address: CUdeviceptr);

            // Copies and fills
            3020 fn cuMemcpyHtoD_v2(target: CUdeviceptr, source: *const c_void, bytes: usize);
            3020 fn cuMemcpyDtoH_v2(target: *mut c_void, source: CUdeviceptr, bytes: usize);
            3020 fn cuMemcpyDtoD_v2(target: CUdeviceptr, source: CUdeviceptr, bytes: usize);
            3020 fn cuMemcpyHtoDAsync_v2(target: CUdeviceptr, source: *const c_void, bytes: usize, stream: CUstream);
            3020 fn cuMemcpyDtoHAsync_v2(target: *mut c_void, source: CUdeviceptr, bytes: usize, stream: CUstream);
            4000 fn cuMemcpyPeer(
                target: CUdeviceptr, targetContext: CUcontext, source: CUdeviceptr, sourceContext: CUcontext,
                bytes: usize
            );
            3020 fn cuMemsetD8_v2(target: CUdeviceptr, value: u8, count: usize);
            3020 fn cuMemsetD16_v2(target: CUdeviceptr, value: u16, count: usize);
            3020 fn cuMemsetD32_v2(target: CUdeviceptr, value: c_uint, count: usize);

            // Streams
            5050 fn cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
            4000 fn cuStreamDestroy_v2(stream: CUstream);
            5050 fn cuStreamGetFlags(stream: CUstream, flags: *mut c_uint);
            5050 fn cuStreamGetPriority(stream: CUstream, priority: *mut c_int);
            2000 fn cuStreamQuery(stream: CUstream);
            2000 fn cuStreamSynchronize(stream: CUstream);
            3020 fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
            5000 fn cuStreamAddCallback(
                stream: CUstream, callback: CUstreamCallback, userData: *mut c_void, flags: c_uint
            );

            // Events
            2000 fn cuEventCreate(event: *mut CUevent, flags: c_uint);
            4000 fn cuEventDestroy_v2(event: CUevent);
            2000 fn cuEventRecord(event: CUevent, stream: CUstream);
            2000 fn cuEventQuery(event: CUevent);
            2000 fn cuEventSynchronize(event: CUevent);
            2000 fn cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);

            // Modules and linking
            2010 fn cuModuleLoadDataEx(
                module: *mut CUmodule, image: *const c_void, optionCount: c_uint, options: *mut CUjit_option,
                values: *mut *mut c_void
            );
            2000 fn cuModuleUnload(module: CUmodule);
            2000 fn cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
            12040 fn cuModuleGetFunctionCount(count: *mut c_uint, module: CUmodule);
            12040 fn cuModuleEnumerateFunctions(functions: *mut CUfunction, count: c_uint, module: CUmodule);
            3020 fn cuModuleGetGlobal_v2(
                address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char
            );
            2000 fn cuModuleGetTexRef(texture: *mut CUtexref, module: CUmodule, name: *const c_char);
            3000 fn cuModuleGetSurfRef(surface: *mut CUsurfref, module: CUmodule, name: *const c_char);
            6050 fn cuLinkCreate_v2(
                optionCount: c_uint, options: *mut CUjit_option, values: *mut *mut c_void, linker: *mut CUlinkState
            );
            6050 fn cuLinkAddData_v2(
                linker: CUlinkState, kind: CUjitInputType, data: *mut c_void, bytes: usize, name: *const c_char,
                optionCount: c_uint, options: *mut CUjit_option, values: *mut *mut c_void
            );
            5050 fn cuLinkComplete(linker: CUlinkState, image: *mut *mut c_void, bytes: *mut usize);
            5050 fn cuLinkDestroy(linker: CUlinkState);

            // Kernels
            2020 fn cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
            9000 fn cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
            3000 fn cuFuncSetCacheConfig(function: CUfunction, config: CUfunc_cache);
            4020 fn cuFuncSetSharedMemConfig(function: CUfunction, config: CUsharedconfig);
            12030 fn cuFuncGetName(name: *mut *const c_char, function: CUfunction);
            12040 fn cuFuncGetParamInfo(function: CUfunction, index: usize, offset: *mut usize, bytes: *mut usize);
            4000 fn cuLaunchKernel(
                function: CUfunction, gridX: c_uint, gridY: c_uint, gridZ: c_uint, blockX: c_uint, blockY: c_uint,
                blockZ: c_uint, sharedBytes: c_uint, stream: CUstream, parameters: *mut *mut c_void,
                extra: *mut *mut c_void
            );
        }
    };
}
