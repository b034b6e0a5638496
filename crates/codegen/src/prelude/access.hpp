// Threads may race on a `Scatter`, so it is moved as relaxed atomic words, each as wide as its alignment allows. The
// compiler then cannot read one again after a check has passed its first value. What is not global is a `Cell`.
template <u64 BYTES> struct ik_word { typedef ik_widest_word type; };
template <> struct ik_word<1> { typedef u8 type; };
template <> struct ik_word<2> { typedef u16 type; };
template <> struct ik_word<4> { typedef u32 type; };
template <> struct ik_word<8> { typedef u64 type; };

template <class T> IK_FUNCTION T ik_load(T* p) {
    if (!ik_is_global(p)) return *p;
    typedef typename ik_word<alignof(T)>::type Word;
    Word words[sizeof(T) / sizeof(Word)];
#pragma unroll 128
    for (u64 i = 0; i < sizeof(T) / sizeof(Word); i++) words[i] = ik_load_word((Word*)p + i);
    T value;
    memcpy(&value, words, sizeof(T));
    return value;
}
template <class T> IK_FUNCTION void ik_store(T* p, T value) {
    if (!ik_is_global(p)) {
        *p = value;
        return;
    }
    typedef typename ik_word<alignof(T)>::type Word;
    Word words[sizeof(T) / sizeof(Word)];
    memcpy(words, &value, sizeof(T));
#pragma unroll 128
    for (u64 i = 0; i < sizeof(T) / sizeof(Word); i++) ik_store_word((Word*)p + i, words[i]);
}
