// NVRTC defines assert.
