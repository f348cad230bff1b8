from tenpast.cli import main

main()
