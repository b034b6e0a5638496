// Only kernels that print have this. `runtime/printing.rs` reads the buffer: a count, and then the records.
template <class... Values> IK_OUTLINED void ik_print(ik_context context, u64 print, u64 phase, Values... values) {
    u64 number = ik_atomic_add(context.status->prints, 1ull);
    if (number >= IK_MAX_PRINTS) return;
    u64* word = context.status->prints + 1 + number * IK_PRINT_WORDS;
    *word++ = print;
    *word++ = ik_block_index();
    *word++ = phase;
    *word++ = ik_thread_index();
    ((*word++ = values), ...);
}

// A phase is named by the count at its start, which has grown if the one before has printed. A barrier follows.
IK_SHARED u32 ik_phase;
IK_FUNCTION void ik_name_phase(ik_context context) {
    if (ik_thread_index() == 0) ik_phase = (u32)ik_atomic_load(context.status->prints);
}
