! Whether a particle gets through a slab that scatters and absorbs.
!
!     montemesh run slab.f90 --samples 1e7 --set scatter=0,0.5,0.9
module transport
  use montemesh
  implicit none
contains
  subroutine sample(s, out)
    type(mm_sample), intent(in) :: s
    real(8), intent(out) :: out(:)
    real(8) :: x, cosine, thickness, scatter
    thickness = mm_param(s, "thickness")
    scatter = mm_param(s, "scatter")
    x = 0
    cosine = 1
    do
      x = x + cosine * mm_exponential(s)
      if (x < 0 .or. x > thickness) exit
      if (mm_uniform(s) >= scatter) exit
      cosine = 2 * mm_uniform(s) - 1
    end do
    out(1) = merge(1, 0, x > thickness)
    out(2) = merge(1, 0, x < 0)
  end subroutine
end module

program slab
  use transport
  call mm_serve("transmitted,reflected", "thickness=3 scatter=0", sample)
end program
