//! A map over arrays that is sure to be inlined. The standard one is not, and in a kernel a call
//! costs more than the work.

pub(crate) trait Each<T, const N: usize> {
    fn each<U: Copy>(self, f: impl FnMut(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, mut f: impl FnMut(T) -> U) -> [U; N] {
        let (mut mapped, mut index) = ([f(self[0]); N], 1);
        while index < N {
            mapped[index] = f(self[index]);
            index += 1;
        }
        mapped
    }
}
