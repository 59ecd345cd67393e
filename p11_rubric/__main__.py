from p11_rubric.rubric import main

main()
