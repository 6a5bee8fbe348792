! Makes a Fortran subroutine a montemesh worker. Link it with montemesh.c, whose header explains each call.
!
!     subroutine sample(s, out)
!       type(mm_sample), intent(in) :: s
!       real(8), intent(out) :: out(:)
!       out(1) = mm_param(s, "sigma") * mm_normal(s)
!     end subroutine
!
!     call mm_serve("x", "sigma=1", sample)
module montemesh
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: mm_sample, mm_serve, mm_index, mm_param, mm_bits, mm_uniform, mm_normal, mm_exponential
  public :: mm_skip, mm_fail, mm_pack, mm_unpack

  ! A sample is only ever passed on by reference, so its fields are the C library's business.
  type, bind(c) :: mm_sample
    private
    integer(c_int64_t) :: opaque
  end type

  abstract interface
    subroutine sampler(s, out)
      import :: mm_sample, c_double
      type(mm_sample), intent(in) :: s
      real(c_double), intent(out) :: out(:)
    end subroutine
  end interface

  interface
    integer(c_int) function c_serve(outputs, params, sample) bind(c, name="mm_serve")
      import
      character(kind=c_char), intent(in) :: outputs(*), params(*)
      type(c_funptr), value :: sample
    end function
    real(c_double) function c_param(s, name) bind(c, name="mm_param")
      import
      type(mm_sample) :: s
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int64_t) function mm_index(s) bind(c)
      import
      type(mm_sample) :: s
    end function
    integer(c_int64_t) function mm_bits(s) bind(c)
      import
      type(mm_sample) :: s
    end function
    real(c_double) function mm_uniform(s) bind(c)
      import
      type(mm_sample) :: s
    end function
    real(c_double) function mm_normal(s) bind(c)
      import
      type(mm_sample) :: s
    end function
    real(c_double) function mm_exponential(s) bind(c)
      import
      type(mm_sample) :: s
    end function
    subroutine mm_skip(s) bind(c)
      import
      type(mm_sample) :: s
    end subroutine
    subroutine c_fail(s, message) bind(c, name="mm_fail")
      import
      type(mm_sample) :: s
      character(kind=c_char), intent(in) :: message(*)
    end subroutine
    ! The state is any variable, and its size in bytes is storage_size(state, c_size_t) / 8.
    subroutine mm_pack(s, state, size) bind(c)
      import
      type(mm_sample) :: s
      type(c_ptr), value :: state
      integer(c_size_t), value :: size
    end subroutine
    integer(c_int) function mm_unpack(s, state, size) bind(c)
      import
      type(mm_sample) :: s
      type(c_ptr), value :: state
      integer(c_size_t), value :: size
    end function
  end interface

  procedure(sampler), pointer :: chosen
  integer :: width

contains

  subroutine mm_serve(outputs, params, sample)
    character(*), intent(in) :: outputs, params
    procedure(sampler) :: sample
    character(len(outputs) + 1) :: list
    integer :: i
    list = "," // outputs
    width = count([(scan(list(i:i), ", ") > 0 .and. scan(list(i+1:i+1), ", ") == 0, i = 1, len(outputs))])
    chosen => sample
    if (c_serve(outputs // c_null_char, params // c_null_char, c_funloc(call_chosen)) /= 0) stop 1
  end subroutine

  subroutine call_chosen(s, out) bind(c, name="")
    type(mm_sample) :: s
    real(c_double) :: out(*)
    call chosen(s, out(:width))
  end subroutine

  real(c_double) function mm_param(s, name)
    type(mm_sample) :: s
    character(*), intent(in) :: name
    character(256) :: ended
    ended = name
    ended(min(len_trim(name) + 1, len(ended)):) = c_null_char
    mm_param = c_param(s, ended)
  end function

  subroutine mm_fail(s, message)
    type(mm_sample) :: s
    character(*), intent(in) :: message
    call c_fail(s, trim(message) // c_null_char)
  end subroutine
end module
