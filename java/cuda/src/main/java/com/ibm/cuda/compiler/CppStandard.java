package com.ibm.cuda.compiler;

/** The dialects of C++ that NVRTC accepts. */
public enum CppStandard {
  /** C++03. */
  CPP03,
  /** C++11. */
  CPP11,
  /** C++14. */
  CPP14,
  /** C++17, the default. */
  CPP17,
  /** C++20. */
  CPP20
}
