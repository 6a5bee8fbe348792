! A program that knows nothing of montemesh: it reads a deck, and prints how many nuclei are left.
!
!     montemesh run decay.toml
program decay
  implicit none
  integer :: seed, nuclei, left, i
  integer(8) :: state
  real(8) :: half_lives
  namelist /run/ seed, nuclei, half_lives
  read (*, nml=run)
  state = seed
  left = 0
  do i = 1, nuclei
    state = mod(48271 * state, 2147483647_8)
    if (state / 2147483647d0 < 0.5d0**half_lives) left = left + 1
  end do
  print *, "Decay of", nuclei, "nuclei"
  print *, "left =", left
end program
