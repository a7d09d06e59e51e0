/** Lets this thread be sampled. Stack dumps stop at `top`. */
void prepare_thread(char *top);
int wants_more_samples(void);
_Noreturn void finish(char *program);

#ifdef __x86_64__
// The trap flag raises SIGTRAP after each instruction. It is set in a function of its own, whose CFI is exact.
#define SET_FLAGS(name, change)                                                                                        \
  __asm__(".pushsection .text\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n"                               \
          "pushfq\n.cfi_adjust_cfa_offset 8\n" change ", (%rsp)\npopfq\n.cfi_adjust_cfa_offset -8\nret\n"              \
          ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection");                                                \
  void name(void)
SET_FLAGS(start_stepping, "orq $0x100");
SET_FLAGS(stop_stepping, "andq $~0x100");
#else
#define start_stepping()
#define stop_stepping()
#endif
